package layout

// store picks the reader for a class, named without "java.util.". Subclasses share the layout of their parent.
func (o instance) store(class string) (s store, known bool, err error) {
	switch class {
	case "ArrayList":
		s, err = o.arrayPrefix("size", "elementData")
	case "Vector":
		s, err = o.arrayPrefix("elementCount", "elementData")
	case "PriorityQueue", "concurrent.PriorityBlockingQueue":
		s, err = o.arrayPrefix("size", "queue")
	case "Arrays$ArrayList":
		s, err = o.wholeArray("a")
	case "concurrent.CopyOnWriteArrayList":
		s, err = o.wholeArray("array")
	case "ImmutableCollections$ListN":
		s, err = o.wholeArray("elements")
	case "ArrayDeque":
		s, err = o.arrayDeque()
	case "concurrent.ArrayBlockingQueue":
		s, err = o.arrayBlockingQueue()
	case "RegularEnumSet", "JumboEnumSet":
		s, err = o.enumSet()

	case "Collections$EmptyList", "Collections$EmptySet", "Collections$EmptyMap":
		s = fixed(noItems)
	case "Collections$SingletonList", "Collections$SingletonSet":
		s, err = o.singleton("element")
	case "Collections$SingletonMap":
		s, err = o.singleton("k", "v")
	case "ImmutableCollections$Map1":
		s, err = o.singleton("k0", "v0")
	case "Collections$CopiesList":
		s, err = o.copies()
	case "ImmutableCollections$List12":
		s, err = o.oneOrTwo(false)
	case "ImmutableCollections$Set12":
		s, err = o.oneOrTwo(true)
	case "ImmutableCollections$SetN":
		s, err = o.saltedTable("elements", 1)
	case "ImmutableCollections$MapN":
		s, err = o.saltedTable("table", 2)

	case "LinkedList":
		s, err = o.doublyLinked("size")
	case "concurrent.LinkedBlockingDeque":
		s, err = o.doublyLinked("count")
	case "concurrent.LinkedBlockingQueue":
		s, err = o.linkedBlockingQueue()
	case "concurrent.ConcurrentLinkedQueue", "concurrent.ConcurrentLinkedDeque", "concurrent.LinkedTransferQueue":
		s, err = o.lockFreeQueue()
	case "concurrent.ConcurrentSkipListMap":
		s, err = o.skipList()
	case "TreeMap":
		s, err = o.treeMap()

	case "HashMap":
		s, err = o.hashMap()
	case "LinkedHashMap":
		s, err = o.linkedHashMap()
	case "Hashtable":
		s, err = o.hashtable()
	case "concurrent.ConcurrentHashMap":
		s, err = o.concurrentHashMap()
	case "WeakHashMap":
		s, err = o.weakHashMap()
	case "IdentityHashMap":
		s, err = o.identityHashMap()
	case "EnumMap":
		s, err = o.enumMap()

	default:
		return o.view(class)
	}
	return s, true, err
}

// view is store for the classes that keep their contents in another collection.
func (o instance) view(class string) (s store, known bool, err error) {
	// The field that leads from a view to its map.
	const owner = "this$0|map|m"
	switch class {
	case "Collections$UnmodifiableCollection", "Collections$SynchronizedCollection", "Collections$CheckedCollection":
		s, err = o.wrapped("c")
	case "Collections$UnmodifiableMap", "Collections$SynchronizedMap", "Collections$CheckedMap":
		s, err = o.wrapped("m")
	case "Collections$CheckedMap$CheckedEntrySet":
		s, err = o.wrapped("s")
	case "Collections$AsLIFOQueue", "concurrent.DelayQueue":
		s, err = o.wrapped("q")
	case "concurrent.CopyOnWriteArraySet":
		s, err = o.wrapped("al")
	case "Properties$EntrySet":
		s, err = o.wrapped("entrySet")
	case "Properties":
		if o.t.Field("map") == nil { // up to JDK 8 it is a plain Hashtable
			return s, false, nil
		}
		s, err = o.wrapped("map")

	case "ArrayList$SubList":
		s, err = o.subList("root|this$0", "modCount", "modCount")
	case "AbstractList$SubList", "SubList":
		s, err = o.subList("root|l", "modCount", "modCount")
	case "concurrent.CopyOnWriteArrayList$COWSubList":
		s, err = o.subList("l|this$0", "expectedArray", "array")
	case "ImmutableCollections$SubList":
		s, err = o.subList("root", "", "")

	case "HashSet", "TreeSet", "concurrent.ConcurrentSkipListSet", "Collections$SetFromMap",
		"HashMap$KeySet", "LinkedHashMap$LinkedKeySet", "TreeMap$KeySet", "Hashtable$KeySet", "EnumMap$KeySet",
		"IdentityHashMap$KeySet", "WeakHashMap$KeySet", "AbstractMap$1",
		"concurrent.ConcurrentHashMap$KeySetView", "concurrent.ConcurrentSkipListMap$KeySet":
		s, err = o.keys(owner)
	case "HashMap$Values", "LinkedHashMap$LinkedValues", "TreeMap$Values", "Hashtable$ValueCollection", "EnumMap$Values",
		"IdentityHashMap$Values", "WeakHashMap$Values", "AbstractMap$2",
		"concurrent.ConcurrentHashMap$ValuesView", "concurrent.ConcurrentSkipListMap$Values":
		s, err = o.values(owner)
	case "HashMap$EntrySet", "LinkedHashMap$LinkedEntrySet", "TreeMap$EntrySet", "Hashtable$EntrySet",
		"concurrent.ConcurrentHashMap$EntrySetView":
		s, err = o.nodes(owner)

	default:
		return s, false, nil
	}
	return s, true, err
}
