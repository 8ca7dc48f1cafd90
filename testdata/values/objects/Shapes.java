import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Paths;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.stream.IntStream;

/** Holds one of each kind of value that has a form of its own. */
public class Shapes {
    enum Op {
        PLUS { @Override public String toString() { return "+"; } }, MINUS
    }

    static class Base { int x = 1; static int shared = 5; }

    static class Derived extends Base { int x = 2; }

    static class Link { Object next; }

    static class Customer { String name = "ann"; }

    static class Order {
        long id = 7;
        Op op = Op.PLUS;
        LocalDate day = LocalDate.of(2024, 2, 29);
        Customer customer = new Customer();
        List<String> items = new ArrayList<>(Arrays.asList("a", "b", "c"));
        Map<String, int[]> counts = new TreeMap<>(Collections.singletonMap("k", new int[] {1, 2}));
        String note;
    }

    static class Basket extends ArrayList<String> { String owner = "bob"; }

    static class Failure extends RuntimeException {
        int code = 4;
        Failure(String message, Throwable cause) { super(message, cause); }
    }

    static class Worker extends Thread {
        String name = "own";
        Worker() { super("worker"); }
    }

    /** Values that must show as their toString. */
    static Object[] printable() {
        LongAdder adder = new LongAdder();
        IntStream.range(0, 100_000).parallel().forEach(adder::add);
        DoubleAdder sum = new DoubleAdder();
        sum.add(1.5);
        LocalDateTime noon = LocalDateTime.of(2024, 2, 29, 12, 0);
        List<Object> values = new ArrayList<>(Arrays.asList(
            "", "plain", "é世😀", "\uD800 alone", new StringBuilder("ab").append('世'), new StringBuffer("é"),
            true, (byte) -1, (short) -2, 'c', '\uDC00', Integer.MIN_VALUE, Long.MAX_VALUE, 1.5f, -0.0, 1e10, Double.NaN, Op.MINUS,
            new AtomicInteger(-3), new AtomicLong(4), new AtomicBoolean(true), adder, sum,
            Optional.empty(), OptionalInt.empty(), OptionalLong.empty(), OptionalDouble.empty(),
            BigInteger.ZERO, BigInteger.TEN.pow(40).negate(), BigDecimal.valueOf(Long.MIN_VALUE), new UUID(-1, 5),
            LocalDate.MIN, LocalDate.MAX, LocalDate.of(-5, 1, 2), LocalDate.of(12, 1, 2), LocalTime.MAX, LocalTime.of(1, 2, 3),
            LocalTime.of(1, 2, 0, 120_000_000), LocalTime.of(1, 2, 0, 1000), noon, Instant.MIN, Instant.MAX, Instant.EPOCH,
            Instant.ofEpochMilli(-1), noon.atOffset(ZoneOffset.ofHours(-3)), noon.atZone(ZoneOffset.UTC),
            noon.atZone(ZoneId.of("Europe/Paris")), OffsetTime.MAX, ZoneId.of("UTC"), Year.of(-4), YearMonth.of(-4, 3),
            YearMonth.of(12345, 3), MonthDay.of(2, 9), Period.ZERO, Period.of(1, 0, -3), Duration.ZERO, Duration.ofHours(50),
            Duration.ofMillis(-500), Duration.ofMillis(-61_500), Duration.ofSeconds(3601, 10), Duration.ofSeconds(Long.MIN_VALUE),
            String.class, List.class, int.class, String[].class, new File("a", "b"), Paths.get("a", "b"), URI.create("file:/a?b")));
        for (String number : "0 0.00 0E+3 1.10 -0.000001 0.0000001 1.23E-9 1E+3 -12345678901234567890123.45".split(" ")) {
            values.add(new BigDecimal(number));
        }
        return values.toArray();
    }

    @SuppressWarnings("deprecation")
    public static void main(String[] args) {
        Object[] printable = printable();
        String[] printed = Arrays.stream(printable).map(String::valueOf).toArray(String[]::new);
        Object nothing = null, op = Op.PLUS, derived = new Derived(), worker = new Worker();
        Order order = new Order();
        Link ring = new Link();
        ring.next = new Object[] {ring};
        Object twice = new Object[] {order.customer, order.customer};
        Basket basket = new Basket();
        basket.add("egg");
        Object braces = new HashMap<String, Integer>() {{ put(args.length + "", 1); }};
        Object entries = new HashMap<>(Collections.singletonMap("a", 1)).entrySet();
        Object optional = Optional.of("x"), zero = OptionalInt.of(0), reference = new AtomicReference<>("x");
        Object atomics = new AtomicIntegerArray(new int[] {1, 2}), empty = new int[0];
        Failure failure = new Failure("outer", new IllegalStateException("inner"));
        failure.addSuppressed(new Error());
        Object date = new Date(86_400_123L), sqlDate = new java.sql.Date(0);
        java.sql.Timestamp stamp = new java.sql.Timestamp(-1000);
        stamp.setNanos(123_456_789);
        Date edited = new Date(0);
        edited.setYear(100);
        Object vast = BigInteger.ONE.shiftLeft(1 << 20), longNumber = BigInteger.TEN.pow(600);
        char[] letters = new char[50 << 20];
        Arrays.fill(letters, 'x');
        String huge = new String(letters);
        letters = null;
        Proxies.Service real = new Proxies.Service().named("real");
        Object jdkProxy = Proxies.jdk(real), opaqueProxy = Proxies.jdk("no greeter"), springProxy = Proxies.spring(real);
        Object lazySpringProxy = Proxies.spring(null), buddyProxy = Proxies.byteBuddy(real);
        Object enhanced = new Proxies.Service$$SpringCGLIB$$0().named("itself");
        Object loadedEntity = Proxies.hibernate(real), lazyEntity = Proxies.hibernate(null);
        System.out.println(printed.length); // BUILT
    }
}
