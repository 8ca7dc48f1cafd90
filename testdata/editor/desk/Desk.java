package desk;

import java.io.File;
import java.util.Arrays;

/** Programs for an editor to debug. The first argument picks one. */
public class Desk {
    public static void main(String[] args) throws Exception {
        switch (args[0]) { // ENTRY
            case "echo": echo(args); break;
            case "tour": tour(); break;
            case "orders": orders(Integer.parseInt(args[1])); break;
            case "throw": fail(); break;
            case "serve": serve(); break;
            case "virtual": virtual(); break;
            default: throw new IllegalArgumentException(args[0]);
        }
    }

    static void echo(String[] args) throws Exception {
        System.out.println("args=" + Arrays.toString(args)); // ECHO
        System.out.println("colour=" + System.getProperty("colour"));
        System.out.println("env=" + System.getenv("DESK_A") + "," + System.getenv("DESK_B") + "," + System.getenv("DESK_C"));
        System.out.println("dir=" + new File("").getCanonicalFile().getName());
        System.out.println("release=" + System.getProperty("java.specification.version"));
        System.err.println("goodbye");
        System.exit(3);
    }

    static void tour() {
        Order order = new Order(7);
        int[] squares = new int[2500];
        for (int i = 0; i < squares.length; i++) {
            squares[i] = i * i;
        }
        Order none = null;
        int total = order.total(2); // CALL
        total++; // AFTER_CALL
        System.out.println("total=" + total + " touched=" + order.touched);
    }

    static void orders(int count) {
        for (int i = 1; i <= count; i++) {
            Order order = new Order(i);
            order.total(i); // EACH_ORDER
            // NO_CODE
        }
        System.out.println("orders done"); // ORDERS_DONE
    }

    static void fail() {
        try {
            throw new IllegalStateException("handled"); // CAUGHT
        } catch (IllegalStateException expected) {
            System.out.println("handled");
        }
        throw new UnsupportedOperationException("fatal"); // UNCAUGHT
    }

    static void serve() throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        Thread worker = new Thread(Desk::work, "worker");
        worker.setDaemon(true);
        worker.start();
        System.out.println("serving");
        for (int tick = 0; ; tick++) {
            int twice = tick * 2; // TICK
            Thread.sleep(10); // AFTER_TICK
        }
    }

    static void work() {
        try {
            while (true) {
                Thread.sleep(10); // WORK
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static void virtual() throws Exception {
        Runnable task = () -> {
            System.out.println("in a virtual thread"); // VIRTUAL
        };
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }
}
