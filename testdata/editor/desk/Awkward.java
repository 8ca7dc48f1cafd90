package desk;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/** Programs that are hard on a debugger. The first argument picks one. */
public class Awkward {
    static volatile boolean enough;
    static final AtomicLongArray counters = new AtomicLongArray(8);

    static class Blocks {
        int size = 1;

        @Override
        public String toString() {
            new Semaphore(0).acquireUninterruptibly();
            return "never";
        }
    }

    static class Throws {
        int size = 2;

        @Override
        public String toString() {
            throw new IllegalStateException("no text");
        }
    }

    static class Counts {
        int calls;
        Counts self = this;

        @Override
        public String toString() {
            return "call " + ++calls;
        }
    }

    public static void main(String[] args) throws Exception {
        Awkward.class.getMethod(args[0]).invoke(null);
    }

    public static void texts() {
        Blocks blocks = new Blocks();
        Throws fails = new Throws();
        Counts counts = new Counts();
        System.out.println("calls=" + counts.calls); // TEXTS
    }

    public static void large() {
        Map<Integer, Boolean> million = new HashMap<>();
        for (int i = 0; i < 1_000_000; i++) million.put(i, i % 2 == 0);
        char[] megabyte = new char[1_000_000];
        Arrays.fill(megabyte, 'x');
        String[] parts = new String[50];
        Arrays.fill(parts, new String(megabyte));
        String huge = String.join("", parts);
        Counts cycle = new Counts();
        byte[][] ballast = fillHeap();
        System.out.println("survived " + million.size() + " " + huge.length()); // LARGE
    }

    /** Leaves about 16 MB free, which is too little for a copy of the string or for the map's toString(). */
    static byte[][] fillHeap() {
        byte[][] ballast = new byte[10_000][];
        int filled = 0;
        try {
            for (; ; filled++) ballast[filled] = new byte[256_000];
        } catch (OutOfMemoryError full) {
            for (int i = 1; i <= 64; i++) ballast[filled - i] = null;
        }
        return ballast;
    }

    public static void rows() {
        int depth = 40;
        Map<Object, String> byKey = new LinkedHashMap<>();
        byKey.put(5L, "long");
        byKey.put(TimeUnit.DAYS, "constant");
        byKey.put(6, "int");
        byKey.put(6L, "twin");
        Order order = new Order(1);
        inner(-2, "two\n\"lines\"");
        System.out.println(depth + " " + byKey + " " + order.touched + " " + order.items);
    }

    static void inner(int depth, String text) {
        System.out.println("inner " + depth); // INNER
    }

    public static void requests() throws Exception {
        CountDownLatch both = new CountDownLatch(2);
        new Thread(() -> {
            both.countDown(); // FIRST_REQUEST
            both.getCount(); // FIRST_NEXT
        }, "first").start();
        new Thread(() -> {
            while (!enough) Thread.yield();
            both.countDown(); // SECOND_REQUEST
            both.getCount(); // SECOND_NEXT
            System.out.println("second done");
        }, "second").start();
        both.await();
    }

    public static void count() throws Exception {
        for (int i = 0; i < counters.length(); i++) {
            int own = i;
            Thread counter = new Thread(() -> {
                while (true) {
                    counters.incrementAndGet(own);
                    Thread.yield();
                }
            }, "counter-" + i);
            counter.setDaemon(true);
            counter.start();
        }
        awaitCounters();
        System.out.println("counting"); // COUNTING
        awaitCounters();
        System.out.println("all eight went on");
    }

    static void awaitCounters() {
        for (int i = 0; i < counters.length(); i++) {
            for (long seen = counters.get(i); counters.get(i) == seen; ) Thread.yield();
        }
    }

    public static void heavy() {
        long sum = grind(); // HEAVY
        System.out.println("ground " + (sum > 0));
    }

    static long grind() {
        long sum = 1;
        System.out.println("grinding");
        while (!enough) sum++;
        return sum;
    }

    public static void loaders() throws Exception {
        URL classes = Awkward.class.getProtectionDomain().getCodeSource().getLocation();
        inner(1, "");
        try (URLClassLoader other = new URLClassLoader(new URL[] {classes}, null)) {
            other.loadClass("desk.Awkward").getMethod("rows").invoke(null);
        }
    }
}
