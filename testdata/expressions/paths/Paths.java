package paths;

import java.lang.reflect.Method;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

public class Paths extends Base {
    static final int LIMIT = 10;
    static String shared = "static";
    int count = 4;
    String hidden = "field";

    public static void main(String[] args) throws Exception {
        Class.forName("paths.Lazy", false, Paths.class.getClassLoader()).getDeclaredFields();
        Paths paths = new Paths();
        paths.work(new User("ann", 30, "a", "b"), 5L, new String[] {"x", "y"});
        paths.nested(6, "unused");
        Starting.touch();
    }

    int twice(int n) { return 2 * n; }

    @Override String describe() { return "the paths"; }

    void work(User user, long big, String[] args) throws Exception {
        int one = 1;
        byte small = 2;
        char letter = 'x';
        double half = 0.5;
        Integer boxed = 1000, sameNumber = 1000, noNumber = null;
        Object anything = 7;
        String name = new String("ann"), nul = null, accents = "\u00e9\ud83d\ude00z";
        char[] letters = new char[2_000_000];
        Arrays.fill(letters, 'h');
        String huge = new String(letters);
        int[] numbers = {3, 1, 2};
        Object[] strings = new String[] {"s"};
        User[] users = {user, null};
        List<User> people = new ArrayList<>(Arrays.asList(user, new User("bob", 12, "b", "c"), new User("cy", 45)));
        List<Integer> linked = new LinkedList<>(Arrays.asList(10, 20, 30));
        List<Base> bases = Collections.<Base>singletonList(new Derived());
        List<Integer> odd = new ArrayList<Integer>() { @Override public Integer get(int i) { return -1; } };
        odd.add(1);
        List<Integer> many = new ArrayList<>(Collections.nCopies(100_001, 1));
        Set<String> set = new HashSet<>(Arrays.asList("p", "q"));
        Map<String, Integer> ages = new LinkedHashMap<>();
        ages.put("ann", 30);
        ages.put("bob", 12);
        Map<Long, String> byId = new ConcurrentHashMap<>();
        byId.put(5L, "five");
        Map<Color, String> byColor = new HashMap<>();
        byColor.put(Color.GREEN, "go");
        Key key = new Key(1);
        Map<Key, String> byKey = new HashMap<>();
        byKey.put(new Key(1), "first");
        Map<String, String> caseless = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        caseless.put("Host", "here");
        Map<String, String> braces = new HashMap<String, String>() {{ put("k", "v"); }};
        Base base = new Derived(), loud = new Loud(), proxy = new Base$$EnhancerByCGLIB$$1();
        Derived derived = (Derived) base;
        Holder<Base> holder = new Holder<>(base);
        Named named = user;
        Color blue = Color.BLUE;
        Optional<User> some = Optional.of(user), empty = Optional.empty();
        Exception problem = new IllegalArgumentException("bad");
        AtomicInteger counter = new AtomicInteger(8);
        StringBuilder builder = new StringBuilder("abc");
        java.nio.ByteBuffer buffer = java.nio.ByteBuffer.allocate(8);
        Method imported = null;
        Overloads.of(1);
        Base wrapper = new Base$ByteBuddy$1();
        ClassLoader other = new java.net.URLClassLoader(
            new java.net.URL[] {Paths.class.getProtectionDomain().getCodeSource().getLocation()}, null);
        Class.forName("paths.Foreign", true, other);
        Object theirTwin, ourTwin = new Twin();
        { // out of scope below, since a Constructor's fields differ from run to run
            java.lang.reflect.Constructor<?> maker = other.loadClass("paths.Twin").getConstructor();
            maker.setAccessible(true);
            theirTwin = maker.newInstance();
        }
        int later = one + 1; // work
        System.out.println(later);
    }

    void nested(int captured, String hidden) {
        String name = "outer";
        new Thread("worker") {
            @Override public void run() {
                System.out.println(name + captured + count); // anonymous
            }
        }.run();
        IntSupplier usesThis = () -> {
            return captured + count; // lambda
        };
        IntSupplier noThis = () -> {
            return captured; // static lambda
        };
        System.out.println(usesThis.getAsInt() + noThis.getAsInt() + hidden);
        new Inner().new Innermost().run();
    }

    class Inner {
        int count = 40;

        class Innermost {
            void run() {
                System.out.println(count + Paths.this.count); // innermost
            }
        }
    }

    static class Starting {
        static int first = Integer.parseInt("1");
        static int second = first + 1; // initialiser

        static void touch() { }
    }
}
