import java.util.Scanner;
import java.util.concurrent.CountDownLatch;

/**
 * Needs JDK 21. For each number on its input, it starts that many virtual threads that stay, or that
 * end if it is negative, and then passes once.
 */
public class Crowd {
    static final CountDownLatch never = new CountDownLatch(1);

    static void pass(int count) {
        int doubled = 2 * count; // CROWD_FIRST
        System.out.println("passed " + doubled); // CROWD_SECOND
    }

    static void stay() {
        try {
            never.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void visit() {
        Thread.onSpinWait(); // CROWD_VISIT
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
            int count = input.nextInt();
            for (int i = 0; i < count; i++) {
                Thread.startVirtualThread(Crowd::stay);
            }
            for (int i = 0; i > count; i--) {
                Thread.startVirtualThread(Crowd::visit).join();
            }
            pass(count);
        }
    }
}
