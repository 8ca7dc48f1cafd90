package eval

import (
	"errors"
	"fmt"
	"math"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// collector is one of Collectors' ways to end a stream.
type collector func(ev evaluator, s stream) (value, error)

func (collector) className() string { return "java.util.stream.Collector" }

func (s stream) all(ev evaluator) ([]value, error) {
	var elements []value
	err := s.each(ev, func(batch []value) error {
		elements = append(elements, batch...)
		return nil
	})
	return elements, err
}

func (ev evaluator) toList(s stream, class string) (value, error) {
	if s.kind != 0 {
		return value{}, fmt.Errorf("a stream of %s cannot be collected; add boxed() before", s.kind)
	}
	elements, err := s.all(ev)
	return heldValue(&list{class, elements}), err
}

func (ev evaluator) toArray(s stream, arguments []value) (value, error) {
	if err := ev.needEval("making an array"); err != nil {
		return value{}, err
	}
	signature, own := "["+string(objectType), ev.Frame.Method.Owner
	if s.kind != 0 {
		signature = "[" + string(primitiveType(s.kind))
	}
	if len(arguments) == 1 {
		generator, err := ev.functionOf(arguments[0], "apply")
		if err != nil {
			return value{}, err
		}
		sample, err := generator(ev, intValue(0))
		if err != nil {
			return value{}, err
		}
		if signature = mirror.Signature(ev.typeName(sample)); !staticType(signature).isArray() {
			return value{}, errors.New("toArray() needs an array constructor, such as String[]::new")
		}
	}
	elements, err := s.all(ev)
	for i := 0; err == nil && i < len(elements); i++ {
		elements[i], err = ev.coerce(elements[i], signature[1:], own)
	}
	if err != nil {
		return value{}, err
	}
	return ev.arrayOf(signature, own, elements)
}

func (ev evaluator) collect(s stream, arguments []value) (value, error) {
	end, isCollector := arguments[0].held.(collector)
	if !isCollector {
		return value{}, notFound("the debugger interprets only %s", knownCollectors)
	}
	return end(ev, s)
}

func (ev evaluator) count(s stream, _ []value) (value, error) {
	elements, err := s.all(ev)
	return primitiveValue(arith.OfLong(int64(len(elements)))), err
}

// matching looks for an element for which the predicate gives decisive, and answers ifFound when there is one.
func matching(decisive, ifFound bool) func(evaluator, stream, []value) (value, error) {
	return func(ev evaluator, s stream, arguments []value) (value, error) {
		predicate, err := ev.functionOf(arguments[0], "test")
		if err != nil {
			return value{}, err
		}
		found, err := s.where(predicate, decisive).first(1).all(ev)
		return boolValue((len(found) > 0) == ifFound), err
	}
}

func (ev evaluator) findFirst(s stream, _ []value) (value, error) {
	found, err := s.first(1).all(ev)
	if len(found) == 0 || err != nil {
		return heldValue(optional{kind: s.kind}), err
	}
	return present(s.kind, found[0])
}

func present(kind arith.Kind, content value) (value, error) {
	if content.IsNull() {
		return value{}, errors.New("java.lang.NullPointerException: the element that was found is null")
	}
	return heldValue(optional{kind, &content}), nil
}

func extreme(name string) func(evaluator, stream, []value) (value, error) {
	return func(ev evaluator, s stream, arguments []value) (value, error) {
		if s.kind != 0 { // Math's order, in which NaN wins both ways
			return ev.reduce(s, []value{heldValue(function(func(_ evaluator, pair ...value) (value, error) {
				return primitiveValue(answerMath(name, pair[0].primitive(), pair[1].primitive())), nil
			}))})
		}
		order, err := ev.comparatorOf(arguments)
		if err != nil {
			return value{}, err
		}
		if name == "max" {
			order = order.reversed()
		}
		elements, err := s.all(ev)
		if len(elements) == 0 || err != nil {
			return heldValue(optional{}), err
		}
		best, err := ev.least(order, elements)
		if err != nil {
			return value{}, err
		}
		return present(0, best)
	}
}

func (ev evaluator) reduce(s stream, arguments []value) (value, error) {
	combine, err := ev.functionOf(arguments[len(arguments)-1], "apply")
	if err != nil {
		return value{}, err
	}
	elements, err := s.all(ev)
	if len(arguments) == 2 {
		elements = append([]value{arguments[0]}, elements...)
	}
	if len(elements) == 0 || err != nil {
		return heldValue(optional{kind: s.kind}), err
	}
	result, err := ev.asElement(elements[0], s.kind)
	for i := 1; err == nil && i < len(elements); i++ {
		if result, err = combine(ev, result, elements[i]); err == nil {
			result, err = ev.asElement(result, s.kind)
		}
	}
	if len(arguments) == 2 || err != nil {
		return result, err
	}
	return present(s.kind, result)
}

func (ev evaluator) forEach(s stream, arguments []value) (value, error) {
	action, err := ev.functionOf(arguments[0], "accept")
	if err == nil {
		_, err = s.through(0, func(ev evaluator, element value) (value, error) {
			_, err := action(ev, element)
			return voidValue(), err
		}).all(ev)
	}
	return voidValue(), err
}

// total returns a long or a double, and how many numbers went into it.
func (ev evaluator) total(s stream) (arith.Value, int, error) {
	if s.kind == 0 {
		return arith.Value{}, 0, notFound("a stream of objects has no sum or average; add mapToInt, mapToLong or mapToDouble before")
	}
	elements, err := s.all(ev)
	if s.kind == arith.Double {
		return arith.OfDouble(compensatedSum(elements)), len(elements), err
	}
	var sum int64
	for _, element := range elements {
		sum += element.Int()
	}
	return arith.OfLong(sum), len(elements), err
}

// compensatedSum is Kahan's summation, which DoubleStream uses. Infinities would make its correction NaN.
func compensatedSum(elements []value) float64 {
	var sum, lost, plain float64
	for _, element := range elements {
		corrected := element.Float() - lost
		next := sum + corrected
		sum, lost, plain = next, (next-sum)-corrected, plain+element.Float()
	}
	if math.IsNaN(sum-lost) && math.IsInf(plain, 0) {
		return plain
	}
	return sum - lost
}

func (ev evaluator) sum(s stream, _ []value) (value, error) {
	sum, _, err := ev.total(s)
	if err == nil {
		sum, err = arith.Cast(sum, s.kind)
	}
	return primitiveValue(sum), err
}

func (ev evaluator) average(s stream, _ []value) (value, error) {
	sum, count, err := ev.total(s)
	if count == 0 || err != nil {
		return heldValue(optional{kind: arith.Double}), err
	}
	return present(arith.Double, primitiveValue(arith.OfDouble(sum.Float64()/float64(count))))
}
