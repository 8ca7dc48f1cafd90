package place;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Runs each kind of code that a breakpoint can be in, once, and exits. */
public class Main {
    static int seed = Integer.parseInt("7"); // STATIC-INIT

    interface Named {
        String name();

        default String greeting() {
            return "hello " + name(); // DEFAULT-METHOD
        }
    }

    static class Nested implements Comparable<Nested> {
        int size = 3; // FIELD-INIT

        Nested() {}

        Nested(int size) {
            this.size = size;
        }

        public int compareTo(Nested other) {
            return size - other.size; // NESTED
        }
    }

    static class NeverLoaded {
        int unused() {
            return 1; // NEVER-LOADED
        }
    }

    // NO-CODE

    static int either(Supplier<Integer> first, Supplier<Integer> second) {
        return first.get() + second.get();
    }

    static int guarded(boolean fail) {
        int cleanups = 0;
        try {
            if (fail) throw new Refused("no");
        } catch (Refused e) {
            cleanups = 10;
        } finally {
            cleanups++; // FINALLY
        }
        return cleanups;
    }

    static void countDown(int n) {
        while (n > 0) n--;
    }

    static void drain(int n) {
        do {
            n--;
        } while (n > 0);
    }

    static int twice(int n) { return 2 * n; }

    static String twice(String s) { return s + s; }

    public static void main(String[] args) {
        Comparable<Nested> nested = new Nested();
        nested.compareTo(new Nested(1));
        new Named() {
            public String name() {
                return "anonymous"; // ANONYMOUS
            }
        }.greeting();
        class Local {
            int run(int n) {
                return n + seed; // LOCAL
            }
        }
        new Local().run(1);
        List<Integer> numbers = Arrays.asList(1, 2, 3);
        numbers.stream()
            .map(n -> n * 10) // MAP-LAMBDA
            .filter(m -> m > 10) // FILTER-LAMBDA
            .forEach(k -> seed += k);
        either(() -> {
            return 1; // FIRST-BLOCK
        }, () -> {
            return 2; // SECOND-BLOCK
        });
        Runnable shared = () -> seed++; shared.run(); // SHARED-LINE
        guarded(false);
        guarded(true);
        countDown(3);
        countDown(2);
        drain(3);
        drain(2);
        int spread = Math.max( // SPREAD
            Math.abs(-1),
            Math.abs(-2));
        for (int turn = 0; turn < 2; turn++) { // LOOP-HEAD
            spread++;
        }
        twice(4);
        twice("ab");
        new Sibling().work(5);
        new Dog().speak();
        new Cat().speak();
        new InvoiceService().total();
        new Invoice().total();
        new Stack().depth();
        try {
            Integer.parseInt("x");
        } catch (NumberFormatException expected) {
            throw new FinallyRefused(); // UNCAUGHT
        }
    }
}

class Sibling {
    int work(int n) {
        return n; // SIBLING
    }
}

class Refused extends RuntimeException {
    Refused(String message) { super(message); }
}

class FinallyRefused extends Refused {
    FinallyRefused() { super("at last"); }
}

abstract class Animal {
    abstract String noise();

    String speak() { return noise(); }
}

class Dog extends Animal {
    String noise() { return "woof"; }
}

class Cat extends Animal {
    String noise() { return "meow"; }
}

class InvoiceService {
    int total() { return 1; }
}

class Invoice {
    int total() { return 2; }
}

/** Shares its simple name with java.util.Stack. */
class Stack {
    int depth() { return new java.util.Stack<String>().size(); }
}
