import java.lang.reflect.Method;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Stream;

/** Builds collections of every kind, and records what their own iterators give. */
public class Containers {
    static class Case {
        String name;
        Object subject;
        Object[] keys;
        Object[] values; // null but for a map
        int[] hashes;
    }

    static final List<Case> all = new ArrayList<>();

    enum Color { RED, GREEN, BLUE }

    static class Clash implements Comparable<Clash> {
        final int n;
        Clash(int n) { this.n = n; }
        @Override public int hashCode() { return -7; }
        @Override public int compareTo(Clash other) { return n - other.n; }
    }

    static class Later implements Delayed {
        final int n;
        Later(int n) { this.n = n; }
        @Override public long getDelay(TimeUnit unit) { return n; }
        @Override public int compareTo(Delayed other) { return n - ((Later) other).n; }
    }

    static class Basket extends ArrayList<Object> {
        int size = 99;
        int modCount = -1;
    }

    static class Cache extends LinkedHashMap<Object, Object> {
        String table = "own";
        Cache() { super(16, 0.75f, true); }
    }

    static void add(String name, Object subject) {
        Case c = new Case();
        c.name = name;
        c.subject = subject;
        List<Object> keys = new ArrayList<>(), values = new ArrayList<>();
        if (subject instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) subject).entrySet()) {
                keys.add(entry.getKey());
                values.add(entry.getValue());
            }
            c.values = values.toArray();
        } else {
            for (Object element : (Iterable<?>) subject) keys.add(element);
        }
        c.keys = keys.toArray();
        c.hashes = keys.stream().mapToInt(Objects::hashCode).toArray();
        all.add(c);
    }

    static void addWithViews(String name, Map<?, ?> map) {
        add(name, map);
        add(name + " keys", map.keySet());
        add(name + " values", map.values());
    }

    static <C extends Collection<Object>> C fill(C collection, int n) {
        for (int i = 0; i < n; i++) collection.add("e" + i * 37 % 101);
        return collection;
    }

    static <M extends Map<Object, Object>> M fill(M map, int n) {
        for (int i = 0; i < n; i++) map.put("k" + i * 37 % 1009, "v" + i);
        return map;
    }

    static <M extends Map<Object, Object>> M withNulls(M map) {
        map.put(null, "under null");
        map.put("to null", null);
        return map;
    }

    static <M extends Map<Object, Object>> M clashing(M map) {
        for (int i = 0; i < 30; i++) map.put(new Clash(i * 7 % 30), "v" + i);
        return map;
    }

    static void sequences() {
        List<Callable<Collection<Object>>> makers = Arrays.asList(
            ArrayList::new, LinkedList::new, ArrayDeque::new, Vector::new, Stack::new, PriorityQueue::new,
            CopyOnWriteArrayList::new, CopyOnWriteArraySet::new, HashSet::new, LinkedHashSet::new, TreeSet::new,
            ConcurrentSkipListSet::new, ConcurrentHashMap::newKeySet, () -> new ArrayBlockingQueue<>(30),
            LinkedBlockingQueue::new, LinkedBlockingDeque::new, PriorityBlockingQueue::new, ConcurrentLinkedQueue::new,
            ConcurrentLinkedDeque::new, LinkedTransferQueue::new, Basket::new,
            () -> Collections.newSetFromMap(new IdentityHashMap<>()), () -> Collections.asLifoQueue(new ArrayDeque<>()));
        for (Callable<Collection<Object>> maker : makers) {
            try {
                String name = maker.call().getClass().getSimpleName();
                add("empty " + name, maker.call());
                add(name, fill(maker.call(), 25));
                Collection<Object> used = fill(maker.call(), 25);
                used.remove("e37");
                if (used instanceof Queue) {
                    for (int i = 0; i < 20; i++) ((Queue<Object>) used).add(((Queue<Object>) used).poll());
                }
                if (used instanceof Deque) ((Deque<Object>) used).addFirst("first");
                add("used " + name, used);
                if (used instanceof List) add("sublist of " + name, ((List<Object>) fill(maker.call(), 25)).subList(3, 20).subList(2, 9));
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
        add("asList", Arrays.asList("a", null, "c"));
        add("ArrayList with a null", new ArrayList<>(Arrays.asList("a", null, "c")));
        add("LinkedList with a null", new LinkedList<>(Arrays.asList("a", null, "c")));
        add("DelayQueue", new DelayQueue<>(Arrays.asList(new Later(3), new Later(1), new Later(2))));
        add("EnumSet", EnumSet.of(Color.BLUE, Color.RED));
        add("jumbo EnumSet", EnumSet.of(Character.UnicodeScript.LATIN, Character.UnicodeScript.UNKNOWN));
    }

    static void maps() throws Exception {
        List<Callable<Map<Object, Object>>> makers = Arrays.asList(
            HashMap::new, LinkedHashMap::new, TreeMap::new, Hashtable::new, Properties::new, ConcurrentHashMap::new,
            ConcurrentSkipListMap::new, IdentityHashMap::new, WeakHashMap::new, Cache::new);
        for (Callable<Map<Object, Object>> maker : makers) {
            String name = maker.call().getClass().getSimpleName();
            add("empty " + name, maker.call());
            Map<Object, Object> map = fill(maker.call(), 100);
            map.get("k74");
            map.remove("k37");
            addWithViews(name, map);
            add("clashing " + name, clashing(maker.call()));
        }
        add("HashMap with nulls", withNulls(new HashMap<>()));
        add("IdentityHashMap with nulls", withNulls(new IdentityHashMap<>()));
        add("WeakHashMap with nulls", withNulls(new WeakHashMap<>()));
        add("sparse HashMap", fill(new HashMap<>(1 << 18), 3));
        add("reversed TreeMap", fill(new TreeMap<>(Collections.reverseOrder()), 9));
        add("HashMap entries", fill(new HashMap<>(), 9).entrySet());
        add("LinkedHashMap entries", fill(new LinkedHashMap<>(), 9).entrySet());
        add("TreeMap entries", fill(new TreeMap<>(), 9).entrySet());
        EnumMap<Color, Object> byColor = new EnumMap<>(Color.class);
        byColor.put(Color.BLUE, "b");
        byColor.put(Color.RED, null);
        addWithViews("EnumMap", byColor);

        Map<Object, Object> weak = fill(new WeakHashMap<>(), 5);
        add("WeakHashMap with a collected key", weak);
        weak.put(new Object(), "lost");
        System.gc();
        add("resizing ConcurrentHashMap", resizing());
    }

    /** A resize moves buckets from the top down, and here waits for ever at one that another thread has locked. */
    static Map<Object, Object> resizing() throws Exception {
        Map<Object, Object> map = new ConcurrentHashMap<>();
        for (int key : new int[] {1, 17, 2, 9, 25, 10, 26, 12, 31, 15, 47}) map.put(key, "v" + key);
        park(() -> map.computeIfAbsent(5, key -> {
            for (;;) java.util.concurrent.locks.LockSupport.park();
        }), Thread.State.WAITING);
        park(() -> map.put(3, "v3"), Thread.State.BLOCKED);
        return map;
    }

    static void park(Runnable work, Thread.State state) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.yield();
    }

    static void wrappers() {
        List<Object> list = fill(new ArrayList<>(), 5);
        TreeSet<Object> set = fill(new TreeSet<>(), 5);
        Map<Object, Object> map = fill(new HashMap<>(), 5);
        add("emptyList", Collections.emptyList());
        add("emptySet", Collections.emptySet());
        add("emptyMap", Collections.emptyMap());
        add("Kotlin's EmptyList", new kotlin.collections.EmptyList());
        add("Kotlin's EmptySet", new kotlin.collections.EmptySet());
        add("Kotlin's EmptyMap", new kotlin.collections.EmptyMap());
        add("emptyNavigableMap", Collections.emptyNavigableMap());
        add("singletonList", Collections.singletonList(null));
        add("singleton", Collections.singleton("a"));
        addWithViews("singletonMap", Collections.singletonMap("a", "b"));
        add("nCopies", Collections.nCopies(7, "a"));
        add("unmodifiableList", Collections.unmodifiableList(list));
        add("unmodifiableCollection", Collections.unmodifiableCollection(list));
        add("unmodifiableNavigableSet", Collections.unmodifiableNavigableSet(set));
        add("unmodifiable Basket", Collections.unmodifiableList(fill(new Basket(), 2)));
        add("synchronizedList", Collections.synchronizedList(Collections.checkedList(list, Object.class)));
        add("checkedSet", Collections.checkedSet(Collections.synchronizedSortedSet(set), Object.class));
        addWithViews("unmodifiableMap", Collections.unmodifiableMap(map));
        addWithViews("synchronizedMap", Collections.synchronizedMap(map));
        addWithViews("checkedMap", Collections.checkedMap(map, Object.class, Object.class));
    }

    /** Calls a method that older JDKs lack. */
    static Object call(Class<?> type, String name, Object receiver, Object... arguments) throws Exception {
        for (Method method : type.getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length && !method.isVarArgs()) {
                return method.invoke(receiver, arguments);
            }
        }
        return null;
    }

    static void immutables() throws Exception {
        if (call(List.class, "of", null) == null) return;
        for (int n : new int[] {0, 1, 2, 3, 40}) {
            add("List.of " + n, call(List.class, "copyOf", null, fill(new ArrayList<>(), n)));
            add("Set.of " + n, call(Set.class, "copyOf", null, fill(new ArrayList<>(), n)));
            addWithViews("Map.of " + n, (Map<?, ?>) call(Map.class, "copyOf", null, fill(new HashMap<>(), n)));
        }
        add("clashing Set.of", call(Set.class, "copyOf", null, clashing(new HashMap<>()).keySet()));
        add("sublist of List.of", ((List<?>) call(List.class, "of", null, "a", "b", "c", "d")).subList(1, 4).subList(1, 3));
        Object streamed = call(Stream.class, "toList", Stream.of("a", null));
        if (streamed != null) add("toList", streamed);
    }

    static Object[] unreadable() throws Exception {
        List<Object> changed = fill(new ArrayList<>(), 5), copied = fill(new CopyOnWriteArrayList<>(), 5);
        List<Object> views = new ArrayList<>(Arrays.asList(
            changed.subList(1, 3), copied.subList(1, 3), fill(new TreeMap<>(), 5).headMap("k2"),
            fill(new TreeSet<>(), 5).descendingSet(), new Object(),
            Collections.unmodifiableList(new AbstractList<Object>() {
                @Override public Object get(int index) { return index; }
                @Override public int size() { return 3; }
            }),
            call(List.class, "reversed", fill(new ArrayList<>(), 3)),
            call(LinkedHashSet.class, "reversed", fill(new LinkedHashSet<>(), 3))));
        changed.remove(0);
        copied.remove(0);
        views.removeIf(Objects::isNull);
        return views.toArray();
    }

    public static void main(String[] args) throws Exception {
        sequences();
        maps();
        wrappers();
        immutables();
        Object[] cases = all.toArray(), unreadable = unreadable();
        List<Object> list = fill(new ArrayList<>(), 3);
        Map<Integer, Integer> million = new HashMap<>(), ordered = new LinkedHashMap<>(), sorted = new TreeMap<>();
        for (int i = 0; i < 1_000_000; i++) million.put(i, 0);
        for (int i = 0; i < 50_000; i++) {
            ordered.put(-i, 0);
            sorted.put(i, 0);
        }
        Map<Object, Object> small = fill(new LinkedHashMap<>(), 20);
        List<Integer> wide = new ArrayList<>(Collections.nCopies(100_000, 1)), linked = new LinkedList<>(sorted.keySet());
        Queue<Integer> uncounted = new ConcurrentLinkedQueue<>(linked);
        System.out.println(cases.length); // BUILT
    }
}
