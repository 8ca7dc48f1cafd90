package kotlin.collections;

import java.util.*;

/** Stands in for Kotlin's class, which is known by its name alone. */
public class EmptySet extends AbstractSet<Object> {
    @Override public int size() { return 0; }
    @Override public Iterator<Object> iterator() { return Collections.emptyIterator(); }
}
