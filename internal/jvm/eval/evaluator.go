package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// evaluation is the state of one run of an expression.
type evaluation struct {
	*Expression
	Scope
	locals    *mirror.LocalTable // nil until a name needs them
	effects   int                // counts what may have changed the program
	visited   int                // counts the elements that streams have taken
	textSpent int
	texts     map[jdwp.ObjectID]*mirror.Cell[text]
	// missing holds the lookups that found no class since the program last ran.
	missing  map[classKey]bool
	interned map[string]jdwp.Value

	isCondition bool
	notes       []string // what a reader must know to trust the result
	argsHint    string   // set once args[N] has meant a parameter beside a variable called args
}

// evaluator is an evaluation as one of its branches sees it.
type evaluator struct {
	*evaluation
	variables *variables
	// dry makes anything that would change the program fail with errWouldRun.
	dry bool
	// indexing lets a list's get(int) pass for a getter.
	indexing bool
}

// variables are those that the expression itself declares: a lambda's parameters, and patterns.
type variables struct {
	values map[string]value
	outer  *variables
	// What is known of the expressions in this scope. Without these, nested conditionals would take exponential time.
	types     map[syntax.Expr]staticType
	constants map[syntax.Expr]arith.Value
}

// remember computes what a map lacks, and makes the map if need be.
func remember[K comparable, V any](known *map[K]V, key K, compute func() V) V {
	v, ok := (*known)[key]
	if !ok {
		if v = compute(); *known == nil {
			*known = map[K]V{}
		}
		(*known)[key] = v
	}
	return v
}

func (e *Expression) start(scope Scope) evaluator {
	return evaluator{evaluation: &evaluation{Expression: e, Scope: scope}, variables: &variables{}}
}

func (ev evaluator) dryRun() evaluator {
	ev.dry = true
	return ev
}

func (ev evaluator) addNote(note string) {
	if note != "" && !slices.Contains(ev.notes, note) {
		ev.notes = append(ev.notes, note)
	}
}

func (ev evaluator) eval(x syntax.Expr) (value, error) {
	if err := ev.Reader.Err(); err != nil {
		return value{}, err
	}
	v, err := ev.evalNode(x)
	v.from = x
	return v, err
}

func (ev evaluator) evalNode(x syntax.Expr) (value, error) {
	switch x := x.(type) {
	case *syntax.Literal:
		return literal(x), nil
	case *syntax.Paren:
		return ev.eval(x.X)
	case *syntax.Name, *syntax.Field:
		found, err := ev.locate(x)
		if err != nil {
			return value{}, err
		}
		return ev.read(found)
	case *syntax.This:
		return ev.qualifiedThis(x.Qualifier)
	case *syntax.Index:
		return ev.index(x)
	case *syntax.Call:
		return ev.call(x)
	case *syntax.Unary:
		return ev.unary(x)
	case *syntax.Binary:
		return ev.binary(x)
	case *syntax.Conditional:
		return ev.conditional(x)
	case *syntax.Cast:
		return ev.cast(x)
	case *syntax.InstanceOf:
		return ev.instanceOf(x)
	case *syntax.ClassLiteral:
		return ev.classLiteral(x)
	case *syntax.Assign:
		return ev.assign(x)
	case *syntax.IncDec:
		return ev.incDec(x)
	case *syntax.New:
		return ev.create(x)
	case *syntax.NewArray:
		return ev.createArray(x)
	case *syntax.Lambda:
		return ev.lambda(x), nil
	case *syntax.MethodRef:
		return ev.methodRef(x)
	}
	return value{}, fmt.Errorf("%s cannot be evaluated on its own", x.Text(ev.text))
}

func literal(x *syntax.Literal) value {
	var v value
	switch x.Kind {
	case syntax.NullLiteral:
		return nullValue()
	case syntax.StringLiteral:
		v = heldValue(text(x.UTF16))
		v.identity.interned = true
	case syntax.BoolLiteral:
		v = boolValue(x.Bool)
	case syntax.CharLiteral:
		v = primitiveValue(arith.OfChar(uint16(x.Int)))
	case syntax.IntLiteral:
		v = intValue(int(x.Int))
	case syntax.LongLiteral:
		v = primitiveValue(arith.OfLong(x.Int))
	case syntax.FloatLiteral:
		v = primitiveValue(arith.OfFloat(float32(x.Float)))
	case syntax.DoubleLiteral:
		v = primitiveValue(arith.OfDouble(x.Float))
	}
	v.constant = true
	return v
}

// operands evaluates expressions as if from left to right.
func (ev evaluator) operands(xs ...syntax.Expr) ([]value, error) {
	reads := 0
	for _, x := range xs {
		switch x.(type) {
		case *syntax.Literal, *syntax.Lambda:
		default:
			reads++
		}
	}
	compute := func(ev evaluator, i int) (value, error) { return ev.eval(xs[i]) }
	if reads > 1 {
		return ev.computeAll(len(xs), compute)
	}
	values := make([]value, len(xs))
	for i := range xs {
		var err error
		if values[i], err = compute(ev, i); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (ev evaluator) computeAll(n int, compute func(evaluator, int) (value, error)) ([]value, error) {
	values := make([]value, 0, n)
	for batch, err := range ev.inOrder(n, compute) {
		if err != nil {
			return nil, err
		}
		values = append(values, batch...)
	}
	return values, nil
}

// inOrder yields n results in batches, as if each were computed after the one before. It tries all of them side by
// side in a dry run, which shares their round trips. From the first that has to run code, it goes on one at a time.
func (ev evaluator) inOrder(n int, compute func(evaluator, int) (value, error)) iter.Seq2[[]value, error] {
	return func(yield func([]value, error) bool) {
		values, errs := make([]value, n), make([]error, n)
		effects := ev.effects
		ev.Reader.Each(n, func(i int) { values[i], errs[i] = compute(ev.dryRun(), i) })
		for start := 0; start < n; {
			end := start + 1
			if !ev.dry && (ev.effects != effects || errors.Is(errs[start], errWouldRun)) {
				values[start], errs[start] = compute(ev, start)
			} else {
				for end < n && errs[end] == nil {
					end++
				}
			}
			if errs[start] != nil {
				yield(nil, errs[start])
				return
			}
			if !yield(values[start:end], nil) {
				return
			}
			start = end
		}
	}
}
