package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/jdwp"
)

// largestBatch bounds the elements that a stage of a pipeline reads side by side.
const largestBatch = 256

// stream is a pipeline that has not run yet. Elements flow through it in batches, which share their round trips,
// but code of the program runs only for the elements that Java would run it for.
type stream struct {
	kind arith.Kind // of an IntStream and the like
	each func(ev evaluator, sink sink) error
}

type sink func(batch []value) error

func (s stream) className() string { return "java.util.stream." + kindInName(s.kind) + "Stream" }

// streamMethod interprets a method that takes from fewest to most arguments.
type streamMethod struct {
	fewest, most int
	run          func(ev evaluator, s stream, arguments []value) (value, error)
}

func streamMethods() map[string]streamMethod {
	return map[string]streamMethod{
		"filter":      {1, 1, evaluator.filter},
		"map":         {1, 1, func(ev evaluator, s stream, a []value) (value, error) { return ev.mapTo(s.kind, s, a) }},
		"mapToInt":    {1, 1, func(ev evaluator, s stream, a []value) (value, error) { return ev.mapTo(arith.Int, s, a) }},
		"mapToLong":   {1, 1, func(ev evaluator, s stream, a []value) (value, error) { return ev.mapTo(arith.Long, s, a) }},
		"mapToDouble": {1, 1, func(ev evaluator, s stream, a []value) (value, error) { return ev.mapTo(arith.Double, s, a) }},
		"mapToObj":    {1, 1, func(ev evaluator, s stream, a []value) (value, error) { return ev.mapTo(0, s, a) }},
		"boxed":       {0, 0, func(ev evaluator, s stream, _ []value) (value, error) { return ev.mapTo(0, s, []value{identity()}) }},
		"flatMap":     {1, 1, evaluator.flatMap},
		"distinct":    {0, 0, func(_ evaluator, s stream, _ []value) (value, error) { return heldValue(s.distinct()), nil }},
		"sorted":      {0, 1, evaluator.sorted},
		"limit":       {1, 1, evaluator.limit},
		"skip":        {1, 1, evaluator.skip},

		"count":     {0, 0, evaluator.count},
		"anyMatch":  {1, 1, matching(true, true)},
		"allMatch":  {1, 1, matching(false, false)},
		"noneMatch": {1, 1, matching(true, false)},
		"findFirst": {0, 0, evaluator.findFirst},
		"findAny":   {0, 0, evaluator.findFirst},
		"min":       {0, 1, extreme("min")},
		"max":       {0, 1, extreme("max")},
		"sum":       {0, 0, evaluator.sum},
		"average":   {0, 0, evaluator.average},
		"reduce":    {1, 2, evaluator.reduce},
		"forEach":   {1, 1, evaluator.forEach},
		"toList":    {0, 0, func(ev evaluator, s stream, _ []value) (value, error) { return ev.toList(s, listClass) }},
		"toArray":   {0, 1, evaluator.toArray},
		"collect":   {1, 1, evaluator.collect},
	}
}

func (ev evaluator) callOnStream(s stream, name string, arguments []value) (value, error) {
	methods := streamMethods()
	method, known := methods[name]
	switch {
	case !known:
		return value{}, notFound("the debugger does not interpret %s() on a stream; it knows %s", name, strings.Join(slices.Sorted(maps.Keys(methods)), ", "))
	case len(arguments) < method.fewest || len(arguments) > method.most:
		return value{}, fmt.Errorf("%s() on a stream does not take %d arguments", name, len(arguments))
	}
	return method.run(ev, s, arguments)
}

// interpret handles the calls that belong to pipelines, and returns errInexact for any other.
func (ev evaluator) interpret(receiver value, name string, arguments []value) (value, error) {
	switch h := receiver.held.(type) {
	case stream:
		return ev.callOnStream(h, name, arguments)
	case comparator:
		return ev.callOnComparator(h, name, arguments)
	case optional:
		return ev.callOnOptional(receiver, name, arguments)
	}
	opensStream := (name == "stream" || name == "parallelStream") && len(arguments) == 0
	if !opensStream && !slices.ContainsFunc(arguments, isInterpreted) {
		return value{}, errInexact
	}
	runtime, err := ev.runtimeType(receiver)
	switch {
	case err != nil:
		return value{}, err
	case opensStream && runtime.Is(collectionClass):
		return heldValue(streamOver(receiver, 0)), nil
	case runtime.Name == "java.util.Optional":
		return ev.callOnOptional(receiver, name, arguments)
	case runtime.Is("java.util.stream.BaseStream"):
		s, err := ev.streamOf(receiver)
		if err != nil {
			return value{}, err
		}
		return ev.callOnStream(s, name, arguments)
	}
	return value{}, errInexact
}

// streamOf takes over a stream of the program, by having it run into an array.
func (ev evaluator) streamOf(v value) (stream, error) {
	if s, isHeld := v.held.(stream); isHeld {
		return s, nil
	}
	limited, err := ev.callOn(v, "limit", []value{intValue(maxElements + 1)})
	if err != nil {
		return stream{}, err
	}
	array, err := ev.callOn(limited, "toArray", nil)
	if err != nil {
		return stream{}, err
	}
	kind := elementType(array.static).kind()
	if kind == 0 {
		array.static = unknownType
	}
	return streamOver(array, kind), nil
}

// streamOver streams an array or a collection.
func streamOver(source value, kind arith.Kind) stream {
	return stream{kind, func(ev evaluator, sink sink) error {
		c, err := ev.contentsOf(source)
		if errors.Is(err, errInexact) {
			var array value
			if array, err = ev.callOn(source, "toArray", nil); err == nil {
				c, err = ev.contentsOf(array.as(unknownType))
			}
		}
		if err != nil {
			return err
		}
		return ev.pour(c, sink)
	}}
}

func (ev evaluator) pour(c contents, sink sink) error {
	for page, err := range ev.pages(c) {
		if err == nil {
			err = sink(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// through passes each element through a step, and drops those for which it gives no value.
func (s stream) through(kind arith.Kind, step func(evaluator, value) (value, error)) stream {
	return stream{kind, func(ev evaluator, sink sink) error {
		return s.each(ev, func(page []value) error {
			for batch := range slices.Chunk(page, largestBatch) {
				for results, err := range ev.inOrder(len(batch), func(ev evaluator, i int) (value, error) { return step(ev, batch[i]) }) {
					if results = slices.DeleteFunc(results, value.isVoid); err == nil && len(results) > 0 {
						err = sink(results)
					}
					if err != nil {
						return err
					}
				}
			}
			return nil
		})
	}}
}

// where keeps the elements for which a predicate gives wanted.
func (s stream) where(predicate function, wanted bool) stream {
	return s.through(s.kind, func(ev evaluator, element value) (value, error) {
		if holds, err := predicate.test(ev, element); holds != wanted || err != nil {
			return voidValue(), err
		}
		return element, nil
	})
}

func (ev evaluator) filter(s stream, arguments []value) (value, error) {
	predicate, err := ev.functionOf(arguments[0], "test")
	return heldValue(s.where(predicate, true)), err
}

func identity() value {
	return heldValue(function(func(_ evaluator, arguments ...value) (value, error) { return arguments[0], nil }))
}

// asElement converts a value for a stream of a kind.
func (ev evaluator) asElement(v value, kind arith.Kind) (value, error) {
	if kind != 0 {
		return ev.coerce(v, string(primitiveType(kind)), nil)
	}
	if v.isVoid() {
		return value{}, fmt.Errorf("%s has no value", ev.nameOf(v))
	}
	return v.boxed(), nil
}

func (ev evaluator) mapTo(kind arith.Kind, s stream, arguments []value) (value, error) {
	f, err := ev.functionOf(arguments[0], "apply")
	return heldValue(s.through(kind, func(ev evaluator, element value) (value, error) {
		result, err := f(ev, element)
		if err != nil {
			return value{}, err
		}
		return ev.asElement(result, kind)
	})), err
}

func (ev evaluator) flatMap(s stream, arguments []value) (value, error) {
	f, err := ev.functionOf(arguments[0], "apply")
	streams := s.through(0, func(ev evaluator, element value) (value, error) { return f(ev, element) })
	return heldValue(stream{s.kind, func(ev evaluator, sink sink) error {
		return streams.each(ev, func(batch []value) error {
			for _, v := range slices.DeleteFunc(batch, value.IsNull) {
				inner, err := ev.streamOf(v)
				if err == nil {
					err = inner.each(ev, sink)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}}), err
}

func (s stream) distinct() stream {
	return stream{s.kind, func(ev evaluator, sink sink) error {
		seen := map[int64][]value{}
		return s.each(ev, func(batch []value) error {
			keys, err := ev.applyToEach(naturalOrder().prepare, batch)
			if err != nil {
				return err
			}
			for i, key := range keys {
				isNew, err := ev.addTo(seen, key)
				if isNew && err == nil {
					err = sink(batch[i : i+1])
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}}
}

// addTo adds a value to a set of them by hash, unless an equal one is there.
func (ev evaluator) addTo(set map[int64][]value, v value) (bool, error) {
	byIdentity, err := ev.equalsByIdentity(v)
	if err != nil {
		return false, err
	}
	if id := int64(v.Object()); byIdentity || v.IsNull() {
		const apartFromHashes = 1 << 32
		isNew := set[apartFromHashes+id] == nil
		set[apartFromHashes+id] = []value{v}
		return isNew, nil
	}
	hash, err := ev.callOn(v, "hashCode", nil)
	if err != nil {
		return false, err
	}
	for _, other := range set[hash.Int()] {
		if equal, err := ev.callOn(v, "equals", []value{other.as(objectType)}); equal.Bool() || err != nil {
			return false, err
		}
	}
	set[hash.Int()] = append(set[hash.Int()], v)
	return true, nil
}

func (ev evaluator) sorted(s stream, arguments []value) (value, error) {
	order, err := ev.comparatorOf(arguments)
	return heldValue(stream{s.kind, func(ev evaluator, sink sink) error {
		elements, err := s.all(ev)
		if err == nil {
			elements, err = ev.sort(order, elements)
		}
		if err != nil {
			return err
		}
		return sink(elements)
	}}), err
}

func (ev evaluator) countOf(v value) (int64, error) {
	n, err := ev.coerce(v, string(jdwp.TagLong), nil)
	if err == nil && n.Int() < 0 {
		err = fmt.Errorf("java.lang.IllegalArgumentException: %d", n.Int())
	}
	return n.Int(), err
}

func (s stream) first(n int64) stream {
	return stream{s.kind, func(ev evaluator, sink sink) error {
		if n == 0 {
			return nil
		}
		left, enough := n, errors.New("the stream has given enough") // each limit knows its own
		err := s.each(ev, func(batch []value) error {
			batch = batch[:min(left, int64(len(batch)))]
			if err := sink(batch); err != nil {
				return err
			}
			if left -= int64(len(batch)); left == 0 {
				return enough
			}
			return nil
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}}
}

func (ev evaluator) limit(s stream, arguments []value) (value, error) {
	n, err := ev.countOf(arguments[0])
	return heldValue(s.first(n)), err
}

func (ev evaluator) skip(s stream, arguments []value) (value, error) {
	n, err := ev.countOf(arguments[0])
	return heldValue(stream{s.kind, func(ev evaluator, sink sink) error {
		left := n
		return s.each(ev, func(batch []value) error {
			skipped := min(left, int64(len(batch)))
			left -= skipped
			return sink(batch[skipped:])
		})
	}}), err
}
