package wire;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Something of each kind that the debug protocol can read, write, call or report. */
public class Wire implements Greeter {
    static final Object LOCK = new Object();
    static final Wire INSTANCE = new Wire();
    static int counter = 7;
    static String odd = "a\0\u00e9\u20ac\ud83d\ude00z";
    static String lone = "x\ud800y\udc00";
    static String big;
    static short[] shorts = {-1, 2, -3};
    static byte[] bytes = {1, -2, 3};
    static Object[] objects = {"s", null, new int[0]};
    static Thread rival;

    boolean z = true;
    byte b = -2;
    char c = '\uffee';
    short s = -3;
    int i = -4;
    long j = Long.MIN_VALUE;
    float f = -1.5f;
    double d = 2.25;
    Object none;
    private List<String> names = Collections.emptyList();

    Wire() {}

    Wire(int i) {
        this.i = i;
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        while (in.readLine() != null) {
            System.out.println("round " + INSTANCE.round(40, "label"));
        }
    }

    long round(long seed, String label) throws InterruptedException {
        long total = seed + 2;
        synchronized (LOCK) {
            counter++; // locked
            LOCK.wait(1); // waits
        }
        try {
            fail(); // calls
        } catch (IllegalStateException e) { // catches
            total += i; // reads
        }
        return total;
    }

    static void fail() {
        throw new IllegalStateException("wanted"); // throws
    }

    static String motto() {
        return "motto-old";
    }

    double sum(byte b, long j, float f, String text) {
        return i + b + j + f + text.length();
    }

    static void makeBig(int repeats) {
        char[] chars = new char[repeats * 4];
        Arrays.fill(chars, 'a');
        for (int at = 0; at < chars.length; at += 4) {
            chars[at + 1] = '\u20ac';
            chars[at + 2] = '\ud83d';
            chars[at + 3] = '\ude00';
        }
        big = new String(chars);
    }

    /** Returns once the rival is blocked on LOCK, which the caller holds. */
    static void startRival() {
        rival = new Thread(new Rival(), "rival");
        rival.start();
        while (rival.getState() != Thread.State.BLOCKED) {
            Thread.yield();
        }
    }
}

class Rival implements Runnable {
    public void run() {
        synchronized (Wire.LOCK) {
            System.out.println("rival interrupted " + Thread.interrupted());
        }
    }
}

interface Greeter {
    static int twice(int n) {
        return 2 * n;
    }
}
