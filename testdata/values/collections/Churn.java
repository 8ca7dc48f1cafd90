import java.util.*;
import java.util.concurrent.*;

/** Has collections that a test can change in the middle of a read. Each key maps to itself. */
public class Churn {
    static final List<Map<Object, Object>> maps = Arrays.asList(
        new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new IdentityHashMap<>(), new ConcurrentHashMap<>(),
        new ConcurrentSkipListMap<>());
    static final List<Collection<Object>> sequences = Arrays.asList(
        new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new LinkedBlockingQueue<>(), new LinkedBlockingDeque<>(),
        new ConcurrentLinkedQueue<>(), new PriorityQueue<>());
    static int size = 60;

    /** Replaces all contents with fewer. */
    static void churn() {
        size--;
        maps.forEach(Map::clear);
        sequences.forEach(Collection::clear);
        for (Integer i = 0; i < size; i++) {
            for (Map<Object, Object> map : maps) map.put(i, i);
            for (Collection<Object> sequence : sequences) sequence.add(i);
        }
    }

    public static void main(String[] args) {
        churn();
        List<Object> changing = new ArrayList<>(maps);
        changing.addAll(sequences);
        System.out.println(changing.size()); // FILLED
    }
}
