package desk;

import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;

class Crowd {
    static final Semaphore never = new Semaphore(0);

    static void descend(int depth, int number) {
        if (depth > 0) descend(depth - 1, number);
        never.acquireUninterruptibly(); // waiting
    }

    static void start(String name, int depth, int number) {
        Thread thread = new Thread(() -> descend(depth, number), name);
        int queued = never.getQueueLength();
        thread.start();
        while (never.getQueueLength() == queued || thread.getState() != Thread.State.WAITING) Thread.yield();
    }

    /** Starts an idle pool, and 200 threads that do the same. */
    static void alike() {
        ((ThreadPoolExecutor) Executors.newFixedThreadPool(8)).prestartAllCoreThreads();
        for (int i = 0; i < 200; i++) start("clerk-" + i, 0, i);
        start("twin", 1, 0);
        start("twin", 1, 1);
    }

    /** Starts 200 threads whose stacks all differ. */
    static void unlike() {
        for (int i = 0; i < 200; i++) start("runner-" + i, 2 + i, i);
    }
}
