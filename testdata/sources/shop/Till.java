package shop;

import static java.lang.Integer.MAX_VALUE;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

public class Till {
    public static void main(String[] args) throws Exception {
        TimeUnit.SECONDS.toMillis(1);
        List<Integer> prices = new ArrayList<>();
        prices.add(4);
        prices.forEach(Till::sell); // sells
    }

    static void sell(int price) {
        int taxed = Price.withTax(price); // taxes
        System.out.println("sold for " + taxed);
        Runnable later = new Runnable() {
            public void run() {
                System.out.println("never"); // not-loaded
            }
        };
    }
}
