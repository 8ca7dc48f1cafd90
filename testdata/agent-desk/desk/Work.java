package desk;

import java.util.concurrent.CountDownLatch;

class Work {
    static volatile boolean enough;
    static long checksum;

    static final CountDownLatch slowIsInside = new CountDownLatch(1), fastIsPast = new CountDownLatch(1);

    /** Only a capture calls it, and it returns only once the other thread has got past a capture of its own. */
    static class Gate {
        String getAnswer() throws InterruptedException {
            slowIsInside.countDown();
            fastIsPast.await();
            return "after the fast one";
        }
    }

    static void slow() {
        Gate gate = new Gate();
        checksum++; // slow
    }

    static void fast() throws InterruptedException {
        System.out.println("fast is ready");
        slowIsInside.await();
        int ticket = 7;
        fastIsPast.countDown(); // fast
    }

    static void nap() throws InterruptedException {
        Thread.sleep(100_000); // nap
    }

    static long round(long x) {
        for (int i = 0; i < 100_000; i++) x = x * 31 + i;
        return x;
    }

    static void crunch(long rounds) {
        for (long i = 0; i < rounds && !enough; i++) checksum = round(checksum);
    }

    static void endless() {
        crunch(Long.MAX_VALUE); // endless
        enough = false;
    }

    static void enough() {
        enough = true;
    }

    /** Finds how many rounds take two seconds, then runs as many in one call. */
    static void heavy() {
        long rounds = 0;
        for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end; rounds++) crunch(1);
        crunch(rounds); // heavy
        checksum++; // after-heavy
    }
}
