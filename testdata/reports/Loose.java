/** A class in the default package, which nothing loads before it is called. */
public class Loose {
    public static int twice(int n) {
        return n * 2; // loose
    }
}
