package kotlin.collections;

/** Stands in for Kotlin's class, which is known by its name alone. */
public class EmptyList extends java.util.AbstractList<Object> {
    @Override public int size() { return 0; }
    @Override public Object get(int i) { throw new IndexOutOfBoundsException(); }
}
