package reports;

import java.util.concurrent.CountDownLatch;

/** Has getters that do work, so that a debugger has to call them. */
class Calls {
    static class Account {
        int cents = 250;

        int getEuros() {
            int euros = cents / 100; // in-getter
            return euros;
        }

        int getStuck() throws InterruptedException {
            System.out.println("inside the getter");
            new CountDownLatch(1).await();
            return 0;
        }

        @Override
        public String toString() {
            return "account of " + cents;
        }
    }

    static void locals() {
        Account account = new Account();
        int count = 7;
        String label = "seven";
        long[] sizes = {70, 700};
        System.out.println(account.cents + count + label + sizes.length); // locals
    }

    static void getters() {
        Account account = new Account();
        for (int round = 1; round <= 3; round++) {
            account.cents = round * 100;
            account.cents += round; // round
        }
        account.cents = 900;
        account.getEuros();
    }

    static void blocked() {
        Thread beat = new Thread(Calls::beat, "beat");
        beat.setDaemon(true);
        beat.start();
        Account account = new Account();
        System.out.println(account.cents); // blocked
    }

    static void beat() {
        for (int beats = 0; ; beats++) {
            java.util.concurrent.locks.LockSupport.parkNanos(10_000_000); // beat
        }
    }
}
