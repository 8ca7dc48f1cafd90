package paths;

import java.util.*;

enum Color {
    RED, GREEN,
    BLUE { @Override public String toString() { return "sky"; } }
}

interface Named {
    String getName();

    default String greeting() { return "hi " + getName(); }

    static String kind() { return "named"; }
}

class Address {
    String city = "Oslo";
}

class User implements Named {
    static int created;
    private String name;
    int age;
    boolean active = true;
    int calls;
    Address address = new Address();
    Address none;
    User self = this;
    Color color = Color.GREEN;
    final int id = ++created;
    List<String> tags = new ArrayList<>();

    User(String name, int age, String... tags) {
        this.name = name;
        this.age = age;
        this.tags.addAll(Arrays.asList(tags));
    }

    public String getName() { return name; }
    int getAge() { return age; }
    int age() { return age; }
    boolean isActive() { return active; }
    Address getNone() { return none; }
    String getLabel() { return name + "/" + age; }
    boolean isAdult() { return age >= 18; }
    int getCalls() { return ++calls; }
    String getBroken() { throw new IllegalStateException("no " + name); }
    boolean issue() { return ++calls > 0; }
    int getaway() { return ++calls; }
    int isNumber() { return ++calls; }
    void getNothing() { calls++; }
    void rename(String name) { this.name = name; }
    @Override public String toString() { return "User(" + name + ")"; }
}

class Base {
    String label = "base";
    String getLabel() { return label; }
    Object getPart() { return label; }
    String describe() { return "a base"; }
}

class Derived extends Base {
    String label = "derived";
    int extra = 9;
    @Override String getLabel() { return label; }
    @Override String getPart() { return label; }
    @Override String describe() { return "a derived"; }
}

class Loud extends Base {
    @Override String getLabel() { return label.toUpperCase(Locale.ROOT); }
}

class Holder<T> {
    T content;
    Holder(T content) { this.content = content; }
    T getContent() { return content; }
}

class Key {
    final int n;
    Key(int n) { this.n = n; }
    @Override public boolean equals(Object other) { return other instanceof Key && ((Key) other).n == n; }
    @Override public int hashCode() { return n; }
}

/** Named as CGLIB names its subclasses, with nothing that leads to a target. */
class Base$$EnhancerByCGLIB$$1 extends Base {
    { label = null; }
    @Override String getLabel() { return "through the proxy"; }
}

class Base$ByteBuddy$1 extends Base {
    final Base target = new Base();
    { label = null; }
    @Override String getLabel() { return target.getLabel(); }
}

/** Two loaders have this class. */
class Twin {
    static boolean ours = Twin.class.getClassLoader() == ClassLoader.getSystemClassLoader();
    static boolean takes(Twin twin) { return true; }
    public Twin() { }
}

/** Only another loader has this class. */
class Foreign {
    static int value = Integer.parseInt("1");
}

class Lazy {
    static final int CONSTANT = 3;
    static int value = Integer.parseInt("41");
}

class Unloaded {
    static int value = Integer.parseInt("43");
}

class Overloads {
    static String of(int x) { return "int"; }
    static String of(long x) { return "long"; }
    static String of(double x) { return "double"; }
    static String of(Integer x) { return "Integer"; }
    static String of(Object x) { return "Object"; }
    static String of(CharSequence x) { return "CharSequence"; }
    static String of(Base x) { return "Base"; }
    static String of(Derived x) { return "Derived"; }
    static String many(String first, int... rest) { return first + Arrays.toString(rest); }
    static String users(User... users) { return Arrays.toString(users); }
    static String either(int a, long b) { return "int, long"; }
    static String either(long a, int b) { return "long, int"; }
}
