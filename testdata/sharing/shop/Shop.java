package shop;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;

/**
 * A service that a test directs over the loopback port in its argument, one line each way for a command:
 * "order NAME QUANTITY" starts a thread of that name, "busy NAME" asks whether that is still at work,
 * "total NAME" waits for its result, "env NAME" reads a variable, and "exit CODE" ends the program.
 */
public class Shop {
    public static void main(String[] args) throws IOException, InterruptedException {
        System.out.println("shop is open"); // open
        Map<String, Order> orders = new HashMap<>();
        try (Socket test = new Socket(InetAddress.getByName("127.0.0.1"), Integer.parseInt(args[0]))) {
            BufferedReader commands = new BufferedReader(new InputStreamReader(test.getInputStream(), "UTF-8"));
            PrintStream answers = new PrintStream(test.getOutputStream(), true, "UTF-8");
            for (String line; (line = commands.readLine()) != null; ) {
                answers.println(obey(line.split(" "), orders));
            }
        }
    }

    private static Object obey(String[] words, Map<String, Order> orders) throws InterruptedException {
        switch (words[0]) {
            case "order":
                Order order = new Order(words[1], Integer.parseInt(words[2]));
                orders.put(words[1], order);
                order.thread.start();
                return "started";
            case "busy":
                orders.get(words[1]).thread.join(50);
                return orders.get(words[1]).thread.isAlive();
            case "total":
                orders.get(words[1]).thread.join();
                return orders.get(words[1]).total;
            case "env":
                return System.getenv(words[1]);
            case "exit":
                System.exit(Integer.parseInt(words[1]));
                return null;
            default:
                throw new IllegalArgumentException(words[0]);
        }
    }
}
