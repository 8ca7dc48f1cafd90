package paths;

import java.util.*;

public class Generics {
    static class Cell<T> {
        T content;
        String put(T value) { content = value; return "T"; }
        String put(long value) { return "long"; }
    }

    static class Pair<A, B> {
        A first;
        B second;
        void setSecond(B value) { second = value; }
    }

    static class Longs extends ArrayList<Long> { }

    static class ByLong<V> extends HashMap<Long, V> { }

    static <T> T id(T value) { return value; }
    static <T> T either(T a, T b) { return a; }
    static <T> T first(List<? extends T> values) { return values.get(0); }
    static String o(Object value) { return "Object"; }
    static String o(String value) { return "String"; }
    static String o(Number value) { return "Number"; }
    static String o(Integer value) { return "Integer"; }

    public static void main(String[] args) {
        Map<Long, String> names = new HashMap<>(Collections.singletonMap(1L, "x"));
        List<Long> longs = new ArrayList<>(Arrays.asList(1L));
        List<Integer> ints = new ArrayList<>(Arrays.asList(1));
        List<? extends Number> some = ints;
        List<? super Integer> sink = ints;
        List<Object> objects = new ArrayList<>(Arrays.<Object>asList("s", 1, 2L));
        Map<String, Object> settings = new HashMap<>(Collections.singletonMap("k", 1));
        Cell<String> cell = new Cell<>();
        Pair<Object, Long> pair = new Pair<>();
        Longs own = new Longs();
        ByLong<String> byLong = new ByLong<>();
        Object text = "s";
        Integer one = 1;
        System.out.println(names + " " + longs + " " + objects + " " + settings); // generics
    }
}
