package desk;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;

class Values {
    static class Order {
        List<String> items = new ArrayList<>(Arrays.asList("tea", "jam", "oil"));
    }

    static class Stuck {
        int size = 1;

        @Override public String toString() {
            new Semaphore(0).acquireUninterruptibly();
            return "never";
        }
    }

    static class Throwing {
        int size = 2;

        @Override public String toString() {
            throw new IllegalStateException("no text");
        }
    }

    static class Counting {
        int calls;

        @Override public String toString() {
            return "call " + ++calls;
        }
    }

    static class Node {
        Node next = this;
    }

    String title = "graph", owner = "desk", state = "open";
    List<Order> orders = new ArrayList<>();
    Map<Integer, Values> neighbours = new HashMap<>();

    static void awkward() {
        Order order = new Order();
        Stuck stuck = new Stuck();
        Throwing throwing = new Throwing();
        Counting counting = new Counting();
        System.out.println("calls " + counting.calls); // awkward
    }

    static void collections() {
        List<Integer> squares = new ArrayList<>();
        Set<String> passwords = new LinkedHashSet<>();
        Map<String, String> settings = new LinkedHashMap<>(), tokens = new LinkedHashMap<>();
        for (int i = 0; i < 45; i++) {
            squares.add(i * i);
            passwords.add("hunter" + i);
            tokens.put("hunter" + i, "hunter");
            settings.put(i == 21 ? "apiKey" : "key" + i, i == 21 ? "hunter" : "value" + i);
        }
        int[] none = {};
        System.out.println(none.length); // collections
    }

    @SuppressWarnings("deprecation")
    static void huge() {
        String text = new String(new byte[50_000_000], 0, 0, 50_000_000);
        Map<Integer, Integer> map = new HashMap<>();
        for (Integer i = 0; i < 1_000_000; i++) map.put(i, i);
        Node ring = new Node();
        List<byte[]> ballast = new ArrayList<>(1000);
        try {
            while (true) ballast.add(new byte[4 << 20]);
        } catch (OutOfMemoryError full) {
            ballast.remove(0);
        }
        System.out.println("kept " + map.size() + " " + text.length() + " " + !ballast.isEmpty()); // huge
    }

    static void graph() {
        Values root = new Values();
        for (int i = 0; i < 2000; i++) {
            root.orders.add(new Order());
            root.neighbours.computeIfAbsent(i, key -> new Values()).neighbours.put(0, root);
        }
        for (int i = 0; i < 1000; i++) root.visit();
    }

    void visit() {
        state = "visited"; // visit
    }
}
