/** Unruly loads this class with control characters in place of the underscores. */
public class Guest____ implements Runnable {
    int field____ = 1;

    @Override
    public void run() {
        method____(field____);
    }

    void method____(int local____) {
        Unruly.visit(this);
    }
}
