package shop;

/** Runs one line as fast as it can. For each line of input it makes ten million more passes, then answers. */
public class Busy {
    static volatile long passes;

    static void pass(long n) {
        passes = n + 1; // HOT
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> {
            while (true) pass(passes);
        }, "worker");
        worker.setDaemon(true);
        worker.start();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            for (long goal = passes + 10_000_000; passes < goal; ) Thread.yield();
            System.out.println("recovered");
        }
    }
}
