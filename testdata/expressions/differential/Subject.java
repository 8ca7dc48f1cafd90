package differential;

import java.util.*;

/** What generated expressions work on. A generated subclass has one method for each of them. */
public abstract class Subject {
    static final int SMALL = 7;
    static final String PEAR = "pear", PE = "pe";
    static int variable = 7;

    byte b = -100;
    short s = 30000;
    char c = 'q';
    float f = 1.5f;
    Byte boxedByte = 5;
    Character boxedChar = 'B';
    Integer boxedInt = 1000, noInt = null;
    Long boxedLong = 1L << 40;
    Double boxedDouble = -0.25;
    Boolean boxedFlag = true;
    Object number = 12, word = "word";
    String empty = "", none = null, padded = " \u00c9t\u00e9 \ud83d\ude00\t";
    String pear = "pear", copied = new String("pear"), stem = "pe";
    CharSequence chars = new StringBuilder("built");
    int[] ints = {4, -9, Integer.MAX_VALUE, 0};
    List<Integer> list = new ArrayList<>(Arrays.asList(5, -3, 5, 200, 0, 17));
    Deque<String> words = new ArrayDeque<>(Arrays.asList("pear", "Fig", "", "pear", "apple"));
    Map<String, Long> map = new HashMap<>();

    int counter;
    byte tiny;
    double real;
    Integer tally;
    String log;
    long[] cells;

    void reset() {
        map.put("pear", 3L);
        map.put("word", -8L);
        counter = 3;
        tiny = 120;
        real = 0.1;
        tally = 127;
        log = "";
        cells = new long[] {1, 2};
    }

    int next() { return counter++; }

    static String itself(String x) { return x; }

    static String pick(byte x) { return "byte"; }
    static String pick(int x) { return "int"; }
    static String pick(float x) { return "float"; }
    static String pick(Character x) { return "Character"; }
    static String pick(Number x) { return "Number"; }
    static String pick(CharSequence x) { return "CharSequence"; }
    static String pick(String x) { return "String"; }
    static String pick(Object x) { return "Object"; }

    static String spread(long x, long y) { return "two longs"; }
    static String spread(Integer x, Object y) { return "Integer and Object"; }
    static String spread(Object... all) { return all.length + " objects"; }

    static String show(boolean x) { return "boolean " + x; }
    static String show(byte x) { return "byte " + x; }
    static String show(short x) { return "short " + x; }
    static String show(char x) { return "char " + hex(String.valueOf(x)); }
    static String show(int x) { return "int " + x; }
    static String show(long x) { return "long " + x; }
    static String show(float x) { return "float " + bits(x); }
    static String show(double x) { return "double " + bits(x); }

    static String show(Object x) {
        if (x == null) return "null";
        String type = x.getClass().getName() + " ";
        if (x instanceof String || x instanceof Character) return type + hex(x.toString());
        if (x instanceof Float || x instanceof Double) return type + bits(((Number) x).doubleValue());
        return type + x;
    }

    static String bits(double x) { return x != x ? "NaN" : Long.toHexString(Double.doubleToLongBits(x)); }

    static String hex(String text) {
        StringBuilder out = new StringBuilder();
        for (char unit : text.toCharArray()) out.append(String.format("%04x", (int) unit));
        return out.toString();
    }

    abstract String compute(int n, int i, long l, double d, boolean z, String text);

    void run(int count, int i, long l, double d, boolean z, String text) {
        for (int n = 0; n < count; n++) {
            reset();
            try {
                System.out.println("= " + compute(n, i, l, d, z, text));
            } catch (RuntimeException e) {
                System.out.println("= threw " + e.getClass().getName());
            }
        }
        System.out.println("done");
        reset(); // computed
    }
}
