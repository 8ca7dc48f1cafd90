package kotlin.collections;

import java.util.*;

/** Stands in for Kotlin's class, which is known by its name alone. */
public class EmptyMap extends AbstractMap<Object, Object> {
    @Override public Set<Entry<Object, Object>> entrySet() { return Collections.emptySet(); }
}
