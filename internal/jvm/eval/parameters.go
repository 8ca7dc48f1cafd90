package eval

import (
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

// parameterIndex recognises an agent's args[N] for the method's Nth parameter. Beside a variable called args it has
// that meaning only at the start of a plain path, which is all that jdb-mcp's clients write.
func (ev evaluator) parameterIndex(x *syntax.Index) (int, bool) {
	name, isName := x.X.(*syntax.Name)
	n, isLiteral := x.Index.(*syntax.Literal)
	if !ev.Reading.AgentPaths || !isName || name.Name != "args" || !isLiteral || n.Kind != syntax.IntLiteral {
		return 0, false
	}
	return int(n.Int), !ev.isCondition && startsPlainPath(x, ev.root) || !ev.seesArgs()
}

func (ev evaluator) seesArgs() bool {
	found, err := ev.lookUp("args")
	return found != nil && err == nil
}

// startsPlainPath reports whether path is start followed only by fields, calls without arguments, and indexes
// that are a number or a name.
func startsPlainPath(start, path syntax.Expr) bool {
	for path != start {
		switch x := path.(type) {
		case *syntax.Field:
			path = x.X
		case *syntax.Call:
			if path = x.X; len(x.Args) > 0 {
				return false
			}
		case *syntax.Index:
			_, isName := x.Index.(*syntax.Name)
			n, isLiteral := x.Index.(*syntax.Literal)
			if path = x.X; !isName && (!isLiteral || n.Kind != syntax.IntLiteral) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (ev evaluator) parameter(n int) (variable, error) {
	if ev.seesArgs() {
		ev.argsHint = fmt.Sprintf("args[%d] is the method's %s; for the element of the variable args, write (args)[%[1]d]", n, nthParameter(n))
	}
	parameters := ev.Frame.Method.UnnamedParameters()
	if n < 0 || n >= len(parameters) {
		return variable{}, notFound("args[%d] is out of range: %s() has %d parameters", n, ev.Frame.Method.Name, len(parameters))
	}
	local := parameters[n]
	table, err := ev.frameLocals()
	if err != nil {
		return variable{}, err
	}
	// The table's own entry remembers its declared type from hit to hit.
	if at := slices.IndexFunc(table.Locals, func(l *mirror.Local) bool { return l.IsParameter && l.Slot == local.Slot }); at >= 0 {
		local = table.Locals[at]
	}
	return variable{local: local, static: declaredType(&local.Declaration)}, nil
}

func nthParameter(n int) string {
	if ordinals := []string{"first", "second", "third"}; n >= 0 && n < len(ordinals) {
		return ordinals[n] + " parameter"
	}
	return fmt.Sprintf("parameter number %d", n+1)
}
