package reports;

import java.util.concurrent.locks.LockSupport;

/** Sends several threads through one method, for ever. */
class Crowd {
    static void run() throws InterruptedException {
        for (int i = 1; i <= 3; i++) {
            int id = i;
            new Thread(() -> {
                while (true) {
                    work(id);
                    LockSupport.parkNanos(2_000_000);
                }
            }, "worker-" + id).start();
        }
        Thread.currentThread().join();
    }

    static int work(int id) {
        int tens = id * 10; // crowd-1
        LockSupport.parkNanos(50_000_000); // crowd-2
        int hundreds = tens * 10; // crowd-3
        return hundreds; // crowd-4
    }
}
