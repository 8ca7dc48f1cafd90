import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Needs JDK 21. A virtual and a platform thread are deadlocked, while others pass locks around until input comes. */
public class Contend {
    static volatile boolean over;

    static void deadlock(ReentrantLock first, ReentrantLock second, CountDownLatch both) {
        first.lock();
        both.countDown();
        while (both.getCount() > 0) {
            Thread.yield();
        }
        second.lock();
    }

    static void contend(ReentrantLock lock) {
        while (!over) {
            lock.lock();
            LockSupport.parkNanos(200_000);
            lock.unlock();
        }
    }

    public static void main(String[] args) throws Exception {
        ReentrantLock left = new ReentrantLock(), right = new ReentrantLock(), shared = new ReentrantLock(true);
        CountDownLatch both = new CountDownLatch(2);
        Thread[] stuck = {
            Thread.ofVirtual().name("stuck-virtual").start(() -> deadlock(left, right, both)),
            Thread.ofPlatform().name("stuck-platform").daemon().start(() -> deadlock(right, left, both)),
        };
        while (!left.hasQueuedThreads() || !right.hasQueuedThreads()
                || stuck[0].getState() != Thread.State.WAITING || stuck[1].getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        Thread[] busy = new Thread[8];
        for (int i = 0; i < busy.length; i++) {
            busy[i] = (i < 2 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> contend(shared));
        }
        System.out.println("ready");
        System.in.read();
        over = true;
        for (Thread thread : busy) {
            thread.join();
        }
        System.out.println("all done");
    }
}
