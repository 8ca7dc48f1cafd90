package reports;

import java.util.function.IntUnaryOperator;

/** Has code in classes that load only when it runs. */
class Late {
    static void run() throws Exception {
        Class.forName("Loose").getMethod("twice", int.class).invoke(null, 11);
        Nested.twice(12);

        // late-no-code
        IntUnaryOperator anonymous = new IntUnaryOperator() { // late-after-no-code
            @Override
            public int applyAsInt(int n) {
                return n * 2; // late-anonymous
            }
        };
        anonymous.applyAsInt(13);
    }

    static class Nested {
        static int twice(int n) {
            return n * 2; // late-nested
        }
    }
}
