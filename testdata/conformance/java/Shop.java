import java.io.*;
import java.net.*;
import java.util.*;

/** The same program as shop.py and shop.ts. It takes commands over a connection to the test: CONTROL_PORT OWN_PORT. */
public class Shop {
    /** Counts the calls that showing a value must not make. */
    static int ran;
    static ServerSocket own;

    static class SoldOut extends RuntimeException {
        SoldOut(String message) { super(message); }
    }

    static class Customer {
        String name;
        String password = "hunter2";

        Customer(String name) { this.name = name; }
    }

    static class Order {
        int id;
        Customer customer;
        List<String> items = new ArrayList<>(List.of("tea", "jam", "crème 🍰"));
        Map<String, Integer> stock = new LinkedHashMap<>();
        double rate = 0.25;
        boolean even;
        long serial = 9007199254740993L;

        Order(int id) {
            this.id = id;
            customer = id == 3 ? null : new Customer("Customer " + id);
            stock.put("tea", id * 2);
            even = id % 2 == 0;
        }

        int getWeight() {
            ran++; // weighed
            return id * 3;
        }

        @Override public String toString() {
            ran++;
            return "an order";
        }
    }

    static int tax(int amount) {
        int fee = 5; // fee
        return amount + fee; // taxed
    }

    static int price(Order order, int quantity) {
        int net = quantity * 10; // net
        int gross = tax(net); // gross
        order.rate = 0.5; // rate
        // codeless
        int total = gross - 1; // total
        return total; // priced
    }

    static int reserve(int quantity) {
        int left = 4 - quantity; // left
        if (left < 0) { // lacking
            throw new SoldOut("short by " + -left); // short
        }
        return left; // reserved
    }

    static int answer(String command, int number) {
        if (command.equals("sell")) {
            Order order = new Order(number);
            return price(order, number); // sell
        }
        if (command.equals("reserve")) {
            try {
                return reserve(number); // reserve
            } catch (SoldOut e) {
                return -1;
            }
        }
        if (command.equals("crash")) {
            return reserve(number); // crash
        }
        if (command.equals("quit")) {
            System.out.println("closing");
            System.err.println("till is open");
            System.exit(number);
        }
        return ran;
    }

    public static void main(String[] args) throws IOException {
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        own = new ServerSocket(Integer.parseInt(args[1]), 50, loopback);
        Socket control = new Socket(loopback, Integer.parseInt(args[0]));
        PrintStream out = new PrintStream(control.getOutputStream(), true);
        BufferedReader in = new BufferedReader(new InputStreamReader(control.getInputStream()));
        out.println(ProcessHandle.current().pid());
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            out.println(answer(words[0], Integer.parseInt(words[1])));
        }
    }
}
