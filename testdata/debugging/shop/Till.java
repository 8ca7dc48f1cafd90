package shop;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

public class Till {
    interface Pricer {
        int price(int quantity);
    }

    static class Base {
        int level = 1;
    }

    static class Account extends Base {
        static int opened;
        int level = 2;
        long balance;
        final String owner = new String("ann");
        List<Long> history = new ArrayList<>(Arrays.asList(1L, 2L));
        Map<String, Integer> limits = new HashMap<>();
        int[] digits = {1, 2, 3};

        Account() {
            opened++;
            limits.put("day", 5);
        }

        void deposit(long amount) {
            balance += amount; // DEPOSIT
        }

        void charge() {
            balance -= 3;
        }
    }

    static class FlatPricer implements Pricer {
        public int price(int quantity) {
            return 7 * quantity; // PRICE
        }
    }

    static int entries;

    static String grade(int score) {
        entries++; // GRADE
        switch (score) {
            case 1: case 2: case 3: return "low"; // LOW
            case 1000: return null;
            default: break;
        }
        if (score < 0) throw new IllegalArgumentException("negative", new ArithmeticException("sign"));
        return "high" + score;
    }

    static long fib(int n) {
        if (n < 2) return n; // FIB
        return fib(n - 1) + fib(n - 2);
    }

    static class Rates {
        static final int BASE = load();

        static int load() {
            return 3; // IN-INITIALISER
        }
    }

    static int left() {
        return 1; // LEFT
    }

    static int right() {
        return 2; // RIGHT
    }

    static void handled() {
        try {
            grade(-1);
        } catch (IllegalArgumentException expected) {
            entries += 100;
        }
        Supplier<Object> failing = () -> {
            // The JDK closes the inner stream in a handler of its own, and throws on.
            Stream.of(1).flatMap(Stream::of).forEach(n -> { throw new IllegalStateException("caught below"); });
            return null;
        };
        try {
            failing.get();
        } catch (IllegalStateException expected) {
            entries += 100;
        }
        Consumer<Integer> swallowed = n -> { throw new IllegalStateException("swallowed"); };
        new FutureTask<Object>(Stream.of(1).flatMap(Stream::of).peek(swallowed)::toArray).run();
    }

    public static void main(String[] args) throws Exception {
        List<String> names = new ArrayList<>();
        names.add("a"); // JDK-CALL
        names.forEach(name -> { // FOR-EACH
            entries += name.length(); // CALLBACK
        }); // CALLBACK-END
        Pricer real = new FlatPricer(); // AFTER-FOR-EACH
        Pricer proxy = (Pricer) Proxy.newProxyInstance(Till.class.getClassLoader(), new Class<?>[] {Pricer.class},
            (self, method, arguments) -> method.invoke(real, arguments)); // HANDLER
        proxy.price(2); // PROXY-CALL
        int sum = Math.max(left(), right()); // CHOICE
        String low = grade(2); // GRADE-CALL
        grade(1000); // AFTER-GRADE
        grade(50);
        long fib = fib(18); // FIB-CALL
        Account account = new Account();
        account.deposit(10);
        account.charge();
        System.out.println(sum + " " + account.balance + " " + account.history.get(0).longValue() + " " + account.limits // REPORT
            + " " + account.digits[1] + " " + ((Base) account).level + " " + account.level + " " + low + " " + fib);
        entries += Rates.BASE;
        handled();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit(() -> Integer.parseInt("lost"));
        pool.submit(() -> grade(-2));
        pool.submit(() -> {
            entries++; // TASK
        }).get(); // TASK-END
        pool.shutdown();
    }
}
