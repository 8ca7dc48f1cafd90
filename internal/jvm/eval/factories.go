package eval

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	collectorsClass = "java.util.stream.Collectors"
	comparatorClass = "java.util.Comparator"
	knownCollectors = "the collectors toList, toSet, joining and counting"
)

// factories are the static methods that make parts of pipelines. They are known by name, so the program need not
// have loaded their classes.
var factories = map[string][]string{
	collectorsClass: {"toList", "toUnmodifiableList", "toSet", "toUnmodifiableSet", "joining", "counting"},
	comparatorClass: {"naturalOrder", "reverseOrder", "comparing", "comparingInt", "comparingLong", "comparingDouble"},

	"java.util.Map.Entry":         {"comparingByKey", "comparingByValue"},
	"java.util.Arrays":            {"stream"},
	"java.util.stream.Stream":     {"of"},
	"java.util.stream.IntStream":  {"of", "range", "rangeClosed"},
	"java.util.stream.LongStream": {"of", "range", "rangeClosed"},
}

// factoryClass returns the class of the factory that a call names, or "".
func (ev evaluator) factoryClass(x *syntax.Call) string {
	for class, names := range factories {
		if !slices.Contains(names, x.Name) && (class != collectorsClass || x.X == nil) {
			continue
		}
		if x.X == nil && (class == collectorsClass || class == comparatorClass) {
			if found, _, _ := ev.dryRun().classWithMethod(x.Name); found == nil || found.Name == class {
				return class
			}
		}
		if written, _ := syntax.DottedName(x.X); strings.HasSuffix("."+class, "."+written) && ev.startsWithClass(x.X) {
			if found, _ := ev.dryRun().findClass(written); found.name == "" || found.name == binaryName(class) {
				return class
			}
		}
	}
	return ""
}

func (ev evaluator) callFactory(class string, x *syntax.Call) (value, error) {
	if !slices.Contains(factories[class], x.Name) {
		return value{}, notFound("the debugger interprets only %s, not %s", knownCollectors, x.Name)
	}
	arguments, err := ev.operands(x.Args...)
	if err != nil {
		return value{}, err
	}
	var made held
	switch class {
	case collectorsClass:
		made, err = ev.makeCollector(x.Name, arguments)
	case comparatorClass, "java.util.Map.Entry":
		made, err = ev.makeComparator(x.Name, arguments)
	case "java.util.stream.IntStream":
		made, err = ev.makeStream(arith.Int, x.Name, arguments)
	case "java.util.stream.LongStream":
		made, err = ev.makeStream(arith.Long, x.Name, arguments)
	default:
		made, err = ev.makeStream(0, x.Name, arguments)
	}
	if made == nil && err == nil {
		err = notFound("the debugger does not interpret %s.%s() with these arguments", simpleName(class), x.Name)
	}
	if err != nil {
		return value{}, err
	}
	return heldValue(made), nil
}

// makeCollector, like the two below, returns nil for arguments that do not fit.
func (ev evaluator) makeCollector(name string, arguments []value) (held, error) {
	switch {
	case name == "joining" && len(arguments) != 2 && len(arguments) <= 3:
		var marks [3]string
		for i, argument := range arguments {
			if !argument.isString() {
				return nil, nil
			}
			units, err := ev.textOf(argument)
			if err != nil {
				return nil, err
			}
			marks[i] = mirror.FromUnits(units)
		}
		return collector(func(ev evaluator, s stream) (value, error) {
			elements, err := s.all(ev)
			if err != nil {
				return value{}, err
			}
			return ev.join(elements, marks[0], marks[1], marks[2])
		}), nil
	case len(arguments) > 0:
		return nil, nil
	case name == "counting":
		return collector(func(ev evaluator, s stream) (value, error) {
			count, err := ev.count(s, nil)
			return count.boxed(), err
		}), nil
	case strings.HasSuffix(name, "Set"):
		return collector(func(ev evaluator, s stream) (value, error) { return ev.toList(s.distinct(), setClass) }), nil
	}
	return collector(func(ev evaluator, s stream) (value, error) { return ev.toList(s, listClass) }), nil
}

func (ev evaluator) makeComparator(name string, arguments []value) (held, error) {
	part, ofEntry := strings.CutPrefix(name, "comparingBy")
	switch {
	case ofEntry && len(arguments) <= 1:
		order, err := ev.comparatorOf(arguments)
		return order.on(func(ev evaluator, pair ...value) (value, error) { return ev.callOn(pair[0], "get"+part, nil) }), err
	case name == "naturalOrder" && len(arguments) == 0:
		return naturalOrder(), nil
	case name == "reverseOrder" && len(arguments) == 0:
		return naturalOrder().reversed(), nil
	case !ofEntry && strings.HasPrefix(name, "comparing") && (len(arguments) == 1 || len(arguments) == 2):
		return ev.comparing(arguments)
	}
	return nil, nil
}

func (ev evaluator) makeStream(kind arith.Kind, name string, arguments []value) (held, error) {
	if len(arguments) == 1 && arguments[0].IsNull() && name == "stream" {
		return nil, ev.nullBreak(arguments[0])
	}
	if len(arguments) == 1 && arguments[0].Tag == jdwp.TagArray && !strings.HasPrefix(name, "range") {
		runtime, err := ev.runtimeType(arguments[0])
		if err != nil {
			return nil, err
		}
		if own := staticType(runtime.Signature[1:]).kind(); own == kind || name == "stream" && own >= arith.Int && own != arith.Float {
			return streamOver(arguments[0], own), nil
		}
	}
	if name == "stream" || name != "of" && len(arguments) != 2 {
		return nil, nil
	}
	for i, argument := range arguments {
		var err error
		if arguments[i], err = ev.asElement(argument, kind); err != nil {
			return nil, err
		}
	}
	if name == "of" {
		return streamOver(heldValue(&list{listClass, arguments}), kind), nil
	}
	return numberRange(kind, arguments[0].Int(), arguments[1].Int(), name == "rangeClosed"), nil
}

func numberRange(kind arith.Kind, from, to int64, closed bool) stream {
	numbers := contents{kind: layout.List, page: func(start, count int) ([]value, error) {
		var page []value
		// n >= from ends a range that runs up to the largest long.
		for n := from + int64(start); len(page) < count && n >= from && (n < to || closed && n == to); n++ {
			page = append(page, primitiveValue(arith.OfBits(kind, uint64(n))))
		}
		return page, nil
	}}
	return stream{kind, func(ev evaluator, sink sink) error { return ev.pour(numbers, sink) }}
}
