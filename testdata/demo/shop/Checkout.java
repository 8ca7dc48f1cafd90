package shop;

import java.util.Arrays;
import java.util.List;

/** Prices one order. It has a bug, which `make demo` finds. */
public class Checkout {
    public static void main(String[] args) {
        List<Item> basket = Arrays.asList(
                new Item("kettle", "kitchen", 1, 4000),
                new Item("mug", "kitchen", 4, 500),
                new Item("novel", "books", 2, 1200),
                new Item("atlas", "books", 1, 3600));
        Promotions promotions = Promotions.parse("kitchen=10, books=25");

        int total = total(basket, promotions); // START
        System.out.println("Total: " + total + " cents");
    }

    static int total(List<Item> basket, Promotions promotions) {
        int total = 0;
        for (Item item : basket) {
            int percentOff = promotions.percentOff(item.category);
            total += item.quantity * item.cents * (100 - percentOff) / 100; // PRICE
        }
        return total;
    }
}
