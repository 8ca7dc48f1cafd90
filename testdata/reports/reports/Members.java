package reports;

import java.util.function.Function;

/** Has members that are easily taken for others. */
class Members {
    static class Base {
        String label = "base";
        int issued;

        int issue() {
            return ++issued;
        }

        boolean isIssued() {
            return issued > 0;
        }
    }

    static class Derived extends Base implements Function<String, Integer> {
        String label = "derived";

        @Override
        public Integer apply(String text) {
            return text.length(); // apply
        }
    }

    static void run() {
        Derived derived = new Derived();
        Function<String, Integer> throughBridge = derived;
        throughBridge.apply("bridged");
        derived.apply("direct");
        System.out.println("issued " + derived.issued); // members
    }
}
