import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * 64 workers that a test starts and settles over a socket, and that say what they really did.
 * Arguments: the test's port, and optionally a file that two child processes follow for ever.
 */
public class Mill {
    static final int WORKERS = 64;
    static final long REST_NANOS = 120_000_000;
    static final Semaphore settled = new Semaphore(0);
    static volatile boolean working;

    public static void main(String[] args) throws Exception {
        if (args.length > 1) {
            File nowhere = new File("/dev/null"); // tail would end by itself when a pipe is closed
            new ProcessBuilder("tail", "-f", args[1]).redirectOutput(nowhere).start();
            new ProcessBuilder("setsid", "tail", "-f", args[1]).redirectOutput(nowhere).start();
        }
        Worker[] workers = new Worker[WORKERS];
        for (int i = 0; i < WORKERS; i++) {
            workers[i] = new Worker(i);
            workers[i].start();
        }
        Socket test = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
        BufferedReader orders = new BufferedReader(new InputStreamReader(test.getInputStream()));
        PrintStream answers = new PrintStream(test.getOutputStream());
        for (String order; (order = orders.readLine()) != null && !order.equals("finish"); ) {
            if (order.equals("begin")) {
                working = true;
                for (Worker worker : workers) {
                    worker.shifts.release();
                }
            } else {
                answers.print((order.equals("settle") ? settle(workers) : suspended()).append('\n'));
            }
        }
        System.out.println("finished");
    }

    static StringBuilder settle(Worker[] workers) {
        working = false;
        for (Worker worker : workers) {
            LockSupport.unpark(worker);
        }
        settled.acquireUninterruptibly(WORKERS);
        StringBuilder results = new StringBuilder();
        for (Worker worker : workers) {
            results.append(worker.stone.turns).append(' ').append(worker.stone.flour).append(' ');
        }
        return results;
    }

    static StringBuilder suspended() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        StringBuilder names = new StringBuilder();
        for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
            if (thread != null && thread.isSuspended()) {
                names.append(thread.getThreadName()).append(';');
            }
        }
        return names;
    }

    static class Worker extends Thread {
        final Semaphore shifts = new Semaphore(0);
        final Stone stone;

        Worker(int id) {
            super("worker-".concat(Integer.toString(id)));
            stone = new Stone(id);
            setDaemon(true);
        }

        @Override
        public void run() {
            while (true) {
                shifts.acquireUninterruptibly();
                do {
                    stone.turn();
                    if (working) {
                        LockSupport.parkNanos(REST_NANOS / 2 + REST_NANOS * stone.id / WORKERS);
                    }
                } while (working);
                settled.release();
            }
        }
    }
}
