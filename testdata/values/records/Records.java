import java.util.List;

/** Needs JDK 16. */
public class Records {
    record Point(int x, List<String> tags) {
        static final Point ORIGIN = new Point(0, List.of());
    }

    public static void main(String[] args) {
        Point point = new Point(1, List.of("a"));
        System.out.println(point); // BUILT
    }
}
