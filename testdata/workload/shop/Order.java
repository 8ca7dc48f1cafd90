package shop;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * About 30 objects, all derived from one number, so that a reader can tell a right value from a stale one.
 * The classes are top-level because jdb-mcp refuses a class's exact name once its nested classes are loaded.
 */
class Order {
    long id;
    String status;
    Customer customer;
    List<Item> items = new ArrayList<>();
    Map<String, String> tags = new HashMap<>();

    Order(int n) {
        id = n;
        status = "NEW-" + n;
        customer = new Customer(n);
        for (int k = 0; k < 3 + n % 3; k++) {
            items.add(new Item(n, k));
        }
        tags.put("channel", "web" + n);
        tags.put("region", "eu" + n);
    }
}

class Customer {
    String name;
    String email;
    Address address;

    Customer(int n) {
        name = "Customer " + n;
        email = "c" + n + "@example.com";
        address = new Address(n);
    }

    public String getEmail() {
        return email;
    }
}

class Address {
    String street;
    String city;
    String zip;

    Address(int n) {
        street = n + " Main St";
        city = "City " + n;
        zip = "Z" + n;
    }
}

class Item {
    String sku;
    String title;
    int quantity;
    long cents;

    Item(int n, int k) {
        sku = "SKU-" + n + "-" + k;
        title = "Thing " + k;
        quantity = k;
        cents = 100 * k;
    }
}
