package walk;

import java.util.concurrent.atomic.AtomicLongArray;

/** Eight threads count until the input ends; main answers each line with the line. */
public class Counters {
    static final AtomicLongArray counts = new AtomicLongArray(8);
    static final long[] plain = new long[8];

    static String answer(String line) {
        return "got " + line; // ANSWER
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < plain.length; i++) {
            final int own = i;
            Thread counter = new Thread(() -> {
                while (true) {
                    plain[own] = counts.incrementAndGet(own);
                    java.util.concurrent.locks.LockSupport.parkNanos(100_000);
                }
            }, "counter-" + i);
            counter.setDaemon(true);
            counter.start();
        }
        java.io.BufferedReader in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = in.readLine()) != null; ) {
            String answer = answer(line);
            for (int i = 0; i < plain.length; i++) { // answers only once every counter has moved
                long before = counts.get(i);
                while (counts.get(i) == before) Thread.yield();
            }
            System.out.println(answer);
        }
    }
}
