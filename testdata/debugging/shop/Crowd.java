package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** args[0] workers pass one line args[1] times each. */
public class Crowd {
    static final CountDownLatch never = new CountDownLatch(1);
    final int id;

    Crowd(int id) {
        this.id = id;
    }

    public int getTwice() {
        return 2 * id;
    }

    public int getBlocked() throws InterruptedException {
        never.await();
        return id;
    }

    void work(int pass) {
        int seen = pass; // WORK
        seen++; // WORKED
    }

    public static void main(String[] args) throws Exception {
        List<Thread> workers = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Crowd crowd = new Crowd(i);
            Thread worker = new Thread(() -> {
                for (int pass = 0; pass < Integer.parseInt(args[1]); pass++) crowd.work(pass);
            }, "worker-" + i);
            worker.start();
            workers.add(worker);
        }
        for (Thread worker : workers) worker.join();
    }
}
