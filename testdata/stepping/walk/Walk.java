package walk;

import java.util.function.Function;

public class Walk {
    private static int secret = 1;

    static class Label implements Function<String, String> {
        int calls;

        public String apply(String text) {
            return text; // APPLY
        }

        public String getText() {
            return "call " + ++calls;
        }

        int peek() {
            int seen = secret; // PEEK: through an accessor on JDK 8
            return seen; // AFTER-PEEK
        }
    }

    static int inner(Label label, int n) {
        return n + 1; // INNER
    }

    static int outer(Label label) {
        int sum = 0; // OUTER
        for (int i = 0; i < 3; i++) sum += inner(label, i);
        return sum;
    }

    public static void main(String[] args) {
        Label label = new Label();
        int first = outer(label); // FIRST
        int second = outer(label); // SECOND
        Function<String, String> function = label; // THIRD
        function.apply("x"); // BRIDGED
        label.peek();
    } // END
}
