package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	// maxElements bounds the elements that one evaluation takes from collections, in searches and streams together.
	maxElements = 100_000
	// Pages start small, since many searches end early, and grow, since a linked collection is walked anew for each.
	firstPage, largestPage = 32, 4096

	listClass       = "java.util.List"
	setClass        = "java.util.Set"
	collectionClass = "java.util.Collection"
)

var errManyElements = fmt.Errorf("this looks at more than %d elements, which is the limit for one expression; narrow it, as with limit()", maxElements)

// mapView is the keySet, values or entrySet of a map in the JVM.
type mapView struct {
	of     value
	method *mirror.Method
}

func (v mapView) className() string { return mirror.TypeName(v.method.Result) }

// contents is an array, collection or map whose elements can be read without running code.
type contents struct {
	kind layout.Kind
	size func() (int, error)
	// page returns elements; for a map, its entries.
	page func(start, count int) ([]value, error)
	// collection is nil for an array and for what the debugger holds.
	collection *layout.Collection
}

// readingMethods are those by which a subclass could make a JDK collection mean something else than its fields.
var readingMethods = []string{
	"size", "isEmpty", "get", "getOrDefault", "contains", "containsKey", "containsValue", "indexOf",
	"iterator", "spliterator", "stream", "entrySet", "keySet", "values",
}

// contentsOf returns errInexact for an object whose fields do not tell what it holds.
func (ev evaluator) contentsOf(v value) (contents, error) {
	switch h := v.held.(type) {
	case *list:
		kind := map[string]layout.Kind{listClass: layout.List, setClass: layout.Set}[h.class]
		return contents{
			kind: kind,
			size: func() (int, error) { return len(h.elements), nil },
			page: func(start, count int) ([]value, error) {
				return h.elements[min(start, len(h.elements)):min(start+count, len(h.elements))], nil
			},
		}, nil
	case mapView:
		return ev.contentsOfView(h)
	}
	if !v.isObject() {
		return contents{}, errInexact
	}
	if v.Tag == jdwp.TagArray {
		return ev.contentsOfArray(v)
	}
	runtime, err := ev.runtimeType(v)
	if err != nil {
		return contents{}, err
	}
	c, err := layout.Open(ev.Reader, v.Object(), runtime)
	if err != nil || c == nil {
		return contents{}, inexactUnless(err)
	}
	if !c.Exact {
		if plain, err := ev.isPlainSubclass(runtime); !plain {
			return contents{}, inexactUnless(err)
		}
	}
	size := func() (int, error) {
		n, err := c.Size()
		if err != nil {
			err = inexactUnless(err)
		}
		return n, err
	}
	return contents{kind: c.Kind, size: size, collection: c, page: func(start, count int) ([]value, error) {
		entries, err := c.Entries(start, count)
		return ev.elementsOf(v, c.Kind, entries), err
	}}, nil
}

// inexactUnless keeps an error of the connection, and turns a gap in what fields can tell into errInexact.
func inexactUnless(err error) error {
	if err == nil || errors.Is(err, layout.ErrUnknownLayout) || errors.Is(err, layout.ErrUncounted) || errors.Is(err, layout.ErrTooFar) {
		return errInexact
	}
	return err
}

func (ev evaluator) elementsOf(container value, kind layout.Kind, entries []layout.Entry) []value {
	elements := make([]value, len(entries))
	element, key := elementType(container.static), container.static.argument(0, 2)
	for i, pair := range entries {
		if kind != layout.Map {
			elements[i] = ev.madeOf(typed(pair.Key, element), container)
			continue
		}
		made := &entry{ev.madeOf(typed(pair.Key, key), container), typed(pair.Value, element)}
		made.value.secret = ev.underKey(container, made.key)
		elements[i] = heldValue(made)
	}
	return elements
}

// isPlainSubclass reports a subclass of a JDK collection that leaves its reading methods alone.
func (ev evaluator) isPlainSubclass(runtime *mirror.Type) (bool, error) {
	for class := runtime; class != nil && !isJDK(class.Name); class = class.Super {
		methods, err := ev.Reader.Methods(class.Class)
		if err != nil || slices.ContainsFunc(methods, func(m *mirror.Method) bool { return slices.Contains(readingMethods, m.Name) }) {
			return false, err
		}
	}
	return !isJDK(runtime.Name), nil
}

func (ev evaluator) contentsOfArray(array value) (contents, error) {
	length, err := ev.Reader.Length(array.Object())
	return contents{
		kind: layout.List,
		size: func() (int, error) { return length, nil },
		page: func(start, count int) ([]value, error) {
			raw, err := ev.Reader.Elements(array.Object(), start, min(count, length-start))
			elements := make([]value, len(raw))
			for i, element := range raw {
				elements[i] = ev.madeOf(typed(element, elementType(array.static)), array)
			}
			return elements, err
		},
	}, err
}

func (ev evaluator) contentsOfView(view mapView) (contents, error) {
	whole, err := ev.contentsOf(view.of)
	return contents{size: whole.size, page: func(start, count int) ([]value, error) {
		elements, err := whole.page(start, count)
		for i, element := range elements {
			switch pair := element.held.(*entry); view.method.Name {
			case "keySet":
				elements[i] = pair.key
			case "values":
				elements[i] = pair.value
			}
		}
		return elements, err
	}}, err
}

// pages yields all the elements, within the evaluation's limit.
func (ev evaluator) pages(c contents) iter.Seq2[[]value, error] {
	return func(yield func([]value, error) bool) {
		for start, count := 0, firstPage; ; start, count = start+count, min(4*count, largestPage) {
			count = min(count, max(1, maxElements-ev.visited))
			page, err := c.page(start, count)
			if ev.visited += len(page); err == nil && ev.visited > maxElements {
				err = errManyElements
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page) == 0 || !yield(page, nil) || len(page) < count {
				return
			}
		}
	}
}

func (ev evaluator) answerCollection(method *mirror.Method, key string, receiver value, arguments []value) (value, error) {
	if pair, isEntry := receiver.held.(*entry); isEntry && key == "getKey()" {
		return pair.key, nil
	} else if isEntry && key == "getValue()" {
		return pair.value, nil
	}
	if key == "toString()" && receiver.held != nil {
		return ev.heldToString(receiver)
	}
	if !slices.Contains(readingMethods, method.Name) {
		return value{}, errInexact
	}
	if view, isView := receiver.held.(mapView); isView && view.method.Name == "keySet" && method.Name == "contains" {
		receiver, key = view.of, "containsKey(Ljava/lang/Object;)"
	}
	c, err := ev.contentsOf(receiver)
	if err != nil {
		return value{}, err
	}
	switch isMap := c.kind == layout.Map; {
	case key == "size()":
		size, err := c.size()
		return intValue(size), err
	case key == "isEmpty()":
		size, err := c.size()
		return boolValue(size == 0), err
	case key == "get(I)" && c.kind == layout.List:
		return elementAt(c, int(arguments[0].Int()), func(detail string) error {
			return threw("get", "java.lang.IndexOutOfBoundsException", detail)
		})
	case isMap && (key == "keySet()" || key == "values()" || key == "entrySet()"):
		return heldValue(mapView{receiver, method}), nil
	case len(arguments) == 0 || method.Parameters[0] != string(objectType):
		return value{}, errInexact
	case isMap && method.Name == "containsValue":
		receiver = heldValue(mapView{receiver, &mirror.Method{Name: "values", Result: string(classType(collectionClass))}})
		if c, err = ev.contentsOf(receiver); err != nil {
			return value{}, err
		}
	}
	return ev.answerSearch(method.Name, receiver, c, arguments)
}

func elementAt(c contents, index int, outOfRange func(detail string) error) (value, error) {
	size, err := c.size()
	if err != nil {
		return value{}, err
	}
	if index >= 0 && index < size {
		page, err := c.page(index, 1)
		if err != nil || len(page) == 0 {
			return value{}, inexactUnless(err)
		}
		return page[0], nil
	}
	return value{}, outOfRange(fmt.Sprintf("index %d, size %d", index, size))
}

func (ev evaluator) answerSearch(name string, receiver value, c contents, arguments []value) (value, error) {
	at, found, err := ev.search(receiver, c, arguments[0])
	switch {
	case err != nil:
		return value{}, err
	case strings.HasPrefix(name, "contains"):
		return boolValue(at >= 0), nil
	case name == "indexOf" && c.kind == layout.List:
		return intValue(at), nil
	case c.kind != layout.Map:
		return value{}, errInexact
	case at >= 0:
		return found.held.(*entry).value, nil
	case name == "getOrDefault":
		return arguments[1].as(unknownType), nil
	}
	return typed(jdwp.ObjectValue(0), unknownType), nil
}

// takesNull lists the collections in which a search for null is known not to throw.
var takesNull = []string{
	"java.util.ArrayList", "java.util.LinkedList", "java.util.Arrays$ArrayList", "java.util.HashMap",
	"java.util.LinkedHashMap", "java.util.HashSet", "java.util.LinkedHashSet",
}

// search finds an element, or the entry with a key. Its position is -1 if there is none.
func (ev evaluator) search(container value, c contents, wanted value) (int, value, error) {
	if view, isView := container.held.(mapView); isView {
		container = view.of
		if whole, err := ev.contentsOf(container); err != nil || !whole.collection.NaturalEquality && !strings.HasSuffix(ev.typeName(container), "TreeMap") {
			return 0, value{}, inexactUnless(err)
		}
	}
	if c.collection != nil && !c.collection.NaturalEquality || wanted.IsNull() && container.isObject() && !slices.Contains(takesNull, ev.typeName(container)) {
		return 0, value{}, errInexact
	}
	hash, hashed, err := ev.hashOf(wanted)
	if err != nil {
		return 0, value{}, err
	}
	pages := ev.pages(c)
	if hashed && c.collection != nil {
		candidates, byHash, err := c.collection.Candidates(hash)
		if err != nil {
			return 0, value{}, inexactUnless(err)
		}
		if byHash {
			pages = func(yield func([]value, error) bool) { yield(ev.elementsOf(container, c.kind, candidates), nil) }
		}
	}
	start := 0
	for page, err := range pages {
		if err != nil {
			return 0, value{}, inexactUnless(err)
		}
		matches, err := mirror.Map(ev.Reader, page, func(element value) (bool, error) {
			if c.kind == layout.Map {
				element = element.held.(*entry).key
			}
			return ev.equals(wanted, element)
		})
		if at := slices.Index(matches, true); at >= 0 && err == nil {
			return start + at, page[at], nil
		}
		if start += len(page); err != nil {
			return 0, value{}, err
		}
	}
	return -1, value{}, nil
}

// hashOf returns the hashCode of a string or a box.
func (ev evaluator) hashOf(v value) (int32, bool, error) {
	if v.isString() {
		units, err := ev.textOf(v)
		return hashOfText(units), true, err
	}
	p, isBox, err := ev.unbox(v)
	return hashOfBox(p), isBox, err
}

// index evaluates x[i] on an array, a list or a map.
func (ev evaluator) index(x *syntax.Index) (value, error) {
	if n, isParameter := ev.parameterIndex(x); isParameter {
		parameter, err := ev.parameter(n)
		if err != nil {
			return value{}, err
		}
		return ev.read(parameter)
	}
	operands, err := ev.operands(x.X, x.Index)
	if err != nil {
		return value{}, err
	}
	container, key := operands[0], operands[1]
	kind, err := ev.indexedKind(container)
	switch {
	case err != nil:
		return value{}, err
	case kind == layout.Map:
		if key, err = ev.keyFor(container, key); err != nil {
			return value{}, err
		}
		return ev.callOn(container, "get", []value{key})
	case container.Tag == jdwp.TagArray:
		element, err := ev.arrayElement(container, key)
		if err != nil {
			return value{}, err
		}
		return ev.read(element)
	}
	at, err := ev.intOf(key)
	if err != nil {
		return value{}, err
	}
	var element value
	c, err := ev.contentsOf(container)
	if err == nil {
		element, err = elementAt(c, at, func(detail string) error { return ev.outOfRange(container, detail) })
	}
	if errors.Is(err, errInexact) {
		return ev.askList(container, at)
	}
	return element, err
}

// askList indexes a list whose fields do not tell what it holds.
func (ev evaluator) askList(container value, at int) (value, error) {
	size, err := ev.callOn(container, "size", nil)
	if err != nil {
		return value{}, err
	}
	if at < 0 || int64(at) >= size.Int() {
		return value{}, ev.outOfRange(container, fmt.Sprintf("index %d, size %d", at, size.Int()))
	}
	ev.indexing = true
	return ev.callOn(container, "get", []value{intValue(at)})
}

func (ev evaluator) outOfRange(container value, detail string) error {
	return notFound("the index into %s is out of range: %s", ev.nameOf(container), detail)
}

// indexedKind returns layout.List for an array too.
func (ev evaluator) indexedKind(container value) (layout.Kind, error) {
	switch {
	case container.IsNull():
		return 0, ev.nullBreak(container)
	case container.Tag == jdwp.TagArray:
		return layout.List, nil
	case container.isObject() || container.held != nil:
		runtime, err := ev.runtimeType(container)
		if err != nil || runtime.Is(listClass) {
			return layout.List, err
		}
		if runtime.Is("java.util.Map") {
			return layout.Map, nil
		}
	}
	return 0, notFound("%s is of type %s; only arrays, lists and maps take an index", ev.nameOf(container), ev.typeName(container))
}

func (ev evaluator) arrayElement(array, index value) (variable, error) {
	at, err := ev.intOf(index)
	if err != nil {
		return variable{}, err
	}
	length, err := ev.Reader.Length(array.Object())
	if err == nil && (at < 0 || at >= length) {
		err = ev.outOfRange(array, fmt.Sprintf("index %d, length %d", at, length))
	}
	return variable{object: array.Object(), index: at, static: elementType(array.static), within: array.secret}, err
}
