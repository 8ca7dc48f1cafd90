package eval

import (
	"slices"
	"strings"
)

// comparator orders elements. prepare reads an element's key once, so that sorting needs no round trip per pair.
type comparator struct {
	prepare function
	compare func(ev evaluator, a, b value) (int, error)
}

func (comparator) className() string { return comparatorClass }

func naturalOrder() comparator {
	return comparator{
		prepare: func(ev evaluator, element ...value) (value, error) { return ev.fetched(element[0].boxed()) },
		compare: func(ev evaluator, a, b value) (int, error) {
			if b.IsNull() {
				return 0, ev.nullBreak(b)
			}
			if x, isText := a.held.(text); isText {
				if y, isText := b.held.(text); isText {
					return compareTexts(x, y), nil
				}
			}
			if x, isBox := a.held.(box); isBox {
				if y, isBox := b.held.(box); isBox && x.Kind() == y.Kind() {
					return compareBoxes(x.Value, y.Value), nil
				}
			}
			return ev.signOf(ev.callOn(a, "compareTo", []value{b}))
		},
	}
}

func (ev evaluator) signOf(result value, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return ev.intOf(result)
}

// fetched returns a string or a box as a copy that the debugger holds, and anything else as it is.
func (ev evaluator) fetched(v value) (value, error) {
	if v.isString() {
		units, err := ev.textOf(v)
		return heldValue(units), err
	}
	p, isBox, err := ev.unbox(v)
	if isBox && err == nil {
		return heldValue(box{p}), nil
	}
	return v, err
}

func (c comparator) reversed() comparator {
	return comparator{c.prepare, func(ev evaluator, a, b value) (int, error) { return c.compare(ev, b, a) }}
}

func (c comparator) on(key function) comparator {
	return comparator{func(ev evaluator, element ...value) (value, error) {
		k, err := key(ev, element...)
		if err != nil {
			return value{}, err
		}
		return c.prepare(ev, k)
	}, c.compare}
}

// then reads the second key only for a tie, as Java does: elsewhere it may not be readable.
func (c comparator) then(second comparator) comparator {
	return comparator{
		prepare: func(ev evaluator, element ...value) (value, error) {
			key, err := c.prepare(ev, element...)
			return heldValue(&entry{key, element[0]}), err
		},
		compare: func(ev evaluator, a, b value) (int, error) {
			x, y := a.held.(*entry), b.held.(*entry)
			if order, err := c.compare(ev, x.key, y.key); order != 0 || err != nil {
				return order, err
			}
			keys, err := ev.applyToEach(second.prepare, []value{x.value, y.value})
			if err != nil {
				return 0, err
			}
			return second.compare(ev, keys[0], keys[1])
		},
	}
}

// comparatorOf returns the comparator among a call's arguments, or the natural order if there are none.
func (ev evaluator) comparatorOf(arguments []value) (comparator, error) {
	if len(arguments) == 0 {
		return naturalOrder(), nil
	}
	if c, isComparator := arguments[0].held.(comparator); isComparator {
		return c, nil
	}
	f, err := ev.functionOf(arguments[0], "compare")
	return comparator{
		prepare: func(_ evaluator, element ...value) (value, error) { return element[0], nil },
		compare: func(ev evaluator, a, b value) (int, error) { return ev.signOf(f(ev, a, b)) },
	}, err
}

// comparing is Comparator.comparing(key) or Comparator.comparing(key, order).
func (ev evaluator) comparing(arguments []value) (comparator, error) {
	key, err := ev.functionOf(arguments[0], "apply")
	if err != nil {
		return comparator{}, err
	}
	order, err := ev.comparatorOf(arguments[1:])
	return order.on(key), err
}

func (ev evaluator) callOnComparator(c comparator, name string, arguments []value) (value, error) {
	if name == "reversed" && len(arguments) == 0 {
		return heldValue(c.reversed()), nil
	}
	if !strings.HasPrefix(name, "thenComparing") || len(arguments) == 0 || len(arguments) > 2 {
		return value{}, notFound("the debugger interprets only reversed() and thenComparing(…) on a comparator, not %s()", name)
	}
	second, isComparator := arguments[0].held.(comparator)
	var err error
	if !isComparator {
		second, err = ev.comparing(arguments)
	}
	return heldValue(c.then(second)), err
}

func (ev evaluator) applyToEach(f function, elements []value) ([]value, error) {
	var results []value
	for batch := range slices.Chunk(elements, largestBatch) {
		some, err := ev.computeAll(len(batch), func(ev evaluator, i int) (value, error) { return f(ev, batch[i]) })
		if err != nil {
			return nil, err
		}
		results = append(results, some...)
	}
	return results, nil
}

// keyed pairs each element with its key under a comparator.
func (ev evaluator) keyed(c comparator, elements []value) ([]entry, error) {
	pairs := make([]entry, len(elements))
	for i, element := range elements {
		pairs[i].value = element
	}
	if len(elements) < 2 { // nothing is compared, so no key is read
		return pairs, nil
	}
	keys, err := ev.applyToEach(c.prepare, elements)
	for i, key := range keys {
		pairs[i].key = key
	}
	return pairs, err
}

func (ev evaluator) sort(c comparator, elements []value) ([]value, error) {
	pairs, err := ev.keyed(c, elements)
	slices.SortStableFunc(pairs, func(a, b entry) (order int) {
		if err == nil {
			order, err = c.compare(ev, a.key, b.key)
		}
		return order
	})
	sorted := make([]value, len(pairs))
	for i, pair := range pairs {
		sorted[i] = pair.value
	}
	return sorted, err
}

// least returns the first of the least of one or more elements.
func (ev evaluator) least(c comparator, elements []value) (value, error) {
	pairs, err := ev.keyed(c, elements)
	best := pairs[0]
	for i := 1; err == nil && i < len(pairs); i++ {
		var order int
		if order, err = c.compare(ev, best.key, pairs[i].key); order > 0 {
			best = pairs[i]
		}
	}
	return best.value, err
}
