import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** Stops in an instance method, with variables to open. */
public class Frames {
    static class Base { int x = 1; }

    static class Counting extends Base {
        int x = 2;
        int calls;
        @Override public String toString() { return "call " + ++calls; }
    }

    static class Throwing {
        int kept = 3;
        @Override public String toString() { throw new IllegalStateException("no text"); }
    }

    static class Blocking {
        int kept = 4;
        @Override public String toString() { for (;;) LockSupport.park(); }
    }

    static class Login {
        String user = "ann";
        String password = "hunter2";
    }

    static class Basket extends ArrayList<String> { String owner = "bob"; }

    static Object fresh() { return new Base(); }

    static void collect() { System.gc(); }

    void work(long count, String label) {
        Object counting = new Counting(), throwing = new Throwing(), blocking = new Blocking(), plain = new Base();
        int[] numbers = new int[50];
        Arrays.setAll(numbers, i -> i * i);
        Basket basket = new Basket();
        basket.add("egg");
        Map<Object, Object> map = new LinkedHashMap<>();
        map.put("a", 1);
        map.put(2L, plain);
        map.put(new Login(), "by object");
        {
            int gone = 1;
            count += gone;
        }
        System.out.println(count); // WORKING
        int later = 0;
    }

    public static void main(String[] args) {
        new Frames().work(41, "job");
    }
}
