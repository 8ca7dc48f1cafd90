package shop;

import java.util.ArrayList;
import java.util.List;

/** The usual shape of a capture point, for counting round trips. */
public class Checkout {
    public static void main(String[] args) {
        Order order = new Order();
        order.id = 7;
        order.customer.name = "Ann";
        order.customer.email = "ann@example.com";
        order.items.add("pen");
        new Checkout().handle(order, 3);
    }

    long handle(Order order, int qty) {
        return order.id + qty; // checkout
    }
}

class Customer {
    String name;
    String email;

    public String getEmail() { return email; }
}

class Order {
    long id;
    Customer customer = new Customer();
    List<String> items = new ArrayList<>();
}
