package demo;

import java.util.List;
import java.util.function.Supplier;

/** Has most kinds of constant, member and nested class. */
public abstract class Shapes extends Thread {
    static final long BIG = 1234567890123L;
    static final double PI = 3.14159;
    static final float HALF = 0.5f;
    static final int MILLION = 1000000;
    private int größe;
    String 𝒳 = "nul\0";

    int size() {
        return größe; // getter
    }

    abstract void draw();

    Supplier<String> describe(List<String> names) {
        Object grid = new StringBuilder[1][1]; // first
        Object numbers = new int[1][1];
        return () -> "count " + names.size() + grid + numbers; // lambda
    }

    static class Inner {
    }
}
