package shop.app;

import shop.core.Prices;

public class Main {
    public static void main(String[] args) {
        System.out.println("price " + Prices.of(3));
    }
}
