package shop.core;

public class Prices {
    public static int of(int quantity) {
        String own = System.getProperty("own");
        return quantity * 10; // PRICE
    }
}
