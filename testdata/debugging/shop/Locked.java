package shop;

import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Makes a deadlock of monitors, one of a monitor and a lock, and a cycle that a timeout will break. */
public class Locked {
    interface Work {
        void run() throws Exception;
    }

    static final CyclicBarrier allHoldOne = new CyclicBarrier(6);

    static Thread start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.start();
        return thread;
    }

    static void both(Object first, Object second) throws Exception {
        synchronized (first) {
            allHoldOne.await();
            synchronized (second) { // SECOND-MONITOR
                System.out.println("never");
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Object apple = new Object();
        StringBuilder ledger = new StringBuilder();
        ReentrantLock lock = new ReentrantLock(), x = new ReentrantLock(), y = new ReentrantLock();
        Thread ann = start("ann", () -> both(apple, Locked.class));
        Thread bob = start("bob", () -> both(Locked.class, apple));
        start("cy", () -> { synchronized (ledger) { allHoldOne.await(); lock.lock(); } });
        Thread di = start("di", () -> { lock.lock(); allHoldOne.await(); synchronized (ledger) { ledger.append(1); } });
        start("patient", () -> { x.lock(); allHoldOne.await(); y.lock(); });
        start("timed", () -> { y.lock(); allHoldOne.await(); x.tryLock(1, TimeUnit.HOURS); });
        for (Thread thread : new Thread[] {ann, bob, di}) {
            while (thread.getState() != Thread.State.BLOCKED) Thread.yield();
        }
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            boolean queued;
            do {
                queued = lock.hasQueuedThreads() && x.hasQueuedThreads() && y.hasQueuedThreads();
            } while (!queued || thread.getName().matches("cy|patient|timed") && thread.getState() == Thread.State.RUNNABLE);
        }
        System.out.println("stuck");
    }
}
