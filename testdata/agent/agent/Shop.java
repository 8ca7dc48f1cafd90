package agent;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What an agent debugs. The first argument picks the scene. */
public class Shop {
    static class Customer {
        String name = "<ann> & co";
        String password = "hunter2";
        Customer referrer;
        int visits;

        String getGreeting() {
            return "hello " + name;
        }

        int visit() {
            return ++visits;
        }
    }

    static class Order {
        long id = 9007199254740993L;
        Customer customer = new Customer();
        int[] prices = {5, 7, 11};
    }

    static class Refusal extends RuntimeException {
        Refusal(String message) {
            super(message);
        }
    }

    static class SummerSale {}

    static class WinterSale {}

    int sold;

    int price(Order order, int count) {
        int total = count * 10; // first
        total += tax(total); // price
        sold += count; // taxed
        return total;
    }

    static int tax(int amount) {
        return amount / 10; // tax
    }

    static void refuse(int code) {
        throw new Refusal("code " + code); // throw
    }

    static String repeat(char c, int length) {
        char[] chars = new char[length];
        Arrays.fill(chars, c);
        return new String(chars);
    }

    static int weigh(int depth, List<List<String>> table, String page) {
        if (depth > 0) {
            return weigh(depth - 1, table, page);
        }
        return table.size() + page.length(); // heavy
    }

    static void heavy(int rounds) {
        List<List<String>> table = new ArrayList<>();
        for (int row = 0; row < 20; row++) {
            table.add(new ArrayList<String>());
            for (int column = 0; column < 20; column++) {
                table.get(row).add(repeat('x', 300));
            }
        }
        String page = repeat('y', 200000);
        for (int round = 0; round < rounds; round++) {
            weigh(round == 0 ? 400 : 0, table, page);
        }
    }

    public static void main(String[] args) throws Exception {
        Shop shop = new Shop();
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        switch (args[0]) {
            case "orders":
                for (int count = 1; count <= 12; count++) {
                    shop.price(new Order(), count); // call
                }
                try {
                    refuse(42);
                } catch (Refusal refusal) {
                    System.err.print("refused");
                }
                out.print(System.getenv("SHOP_SIGN") + " " + System.getProperty("shop.city") + " sold " + shop.sold);
                out.flush();
                System.exit(3); // exit
                break;
            case "serve":
                BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
                out.println("open");
                for (String line; (line = in.readLine()) != null; ) {
                    out.println("total " + shop.price(new Order(), Integer.parseInt(line)));
                }
                break;
            case "heavy":
                heavy(Integer.parseInt(args[1]));
                break;
            case "chatty":
                for (int line = 0; line < 3000; line++) {
                    out.print(line + " \"größe\" 日本\n");
                }
                break;
            default:
                Thread.sleep(Long.MAX_VALUE); // sleep
        }
    }
}
