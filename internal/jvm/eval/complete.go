package eval

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// CompletionKind says what a Completion names. The values are those of DAP.
type CompletionKind string

// The kinds of completion.
const (
	CompletesVariable CompletionKind = "variable"
	CompletesField    CompletionKind = "field"
	CompletesMethod   CompletionKind = "method"
)

// Completion is a name that can stand at a place in an expression.
type Completion struct {
	Name string
	Kind CompletionKind
	// Detail is the type of a variable or field, or a method's parameters and result.
	Detail string

	static   bool
	internal bool // a field that the JDK keeps to itself
}

// Complete lists the names that can stand at a cursor, the nearest in scope first. It runs no code of the program.
// column counts the UTF-16 units of text before the cursor. typed is how many of those a completion replaces.
func Complete(scope Scope, text string, column int) (completions []Completion, typed int) {
	units := mirror.Units(text)
	before := mirror.FromUnits(units[:max(0, min(column, len(units)))])
	rest := strings.TrimRightFunc(before, isNamePart)
	prefix := strings.ToLower(before[len(rest):])
	start, inCode := startOfOperand(rest)
	scope.Reading.Level = capture.Safe

	var all []Completion
	if !inCode {
		return nil, 0
	} else if path, isMember := strings.CutSuffix(strings.TrimSpace(rest[start:]), "."); !isMember {
		all = new(Expression).start(scope).simpleNames()
	} else if receiver, err := Compile(path); err == nil {
		all = receiver.start(scope).members()
	}
	seen := map[string]bool{}
	for _, c := range all {
		key := c.Name
		if c.Kind == CompletesMethod {
			key, _, _ = strings.Cut(c.Detail, ":")
		}
		if !seen[key] && strings.HasPrefix(strings.ToLower(c.Name), prefix) {
			seen[key], completions = true, append(completions, c)
		}
	}
	return completions, len(mirror.Units(before[len(rest):]))
}

func isNamePart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$'
}

// startOfOperand finds where the chain of members, calls and indexes at the end of an unfinished text starts.
// It returns false if the text ends inside a literal.
func startOfOperand(text string) (start int, inCode bool) {
	var outer []int
	var quote rune
	escaped := false
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			if escaped = r == '\\'; r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '(' || r == '[':
			outer, start = append(outer, start), i+1
		case (r == ')' || r == ']') && len(outer) > 0:
			outer, start = outer[:len(outer)-1], outer[len(outer)-1]
		case isNamePart(r) && i > 0 && text[i-1] == ')': // after a cast
			start = i
		case isNamePart(r) || r == '.' || unicode.IsSpace(r) && (text[start:i] == "new" || strings.HasPrefix(strings.TrimSpace(text[i:]), ".")):
		default:
			start = i + len(string(r))
		}
	}
	return min(start, len(text)), quote == 0
}

func (ev evaluator) simpleNames() []Completion {
	names := ev.visibleVariables()
	for class, err := range ev.enclosingClasses() {
		if err == nil {
			names = append(names, ev.methodCompletions(class)...)
		}
	}
	if !ev.Frame.Method.Static() {
		return append(names, Completion{Name: "this", Kind: CompletesVariable, Detail: ev.Frame.Method.Owner.Name})
	}
	return slices.DeleteFunc(names, func(c Completion) bool { return c.Kind != CompletesVariable && !c.static })
}

// members lists those of the expression's value, or of its static type where it has no value without running code.
func (ev evaluator) members() []Completion {
	v, class, err := ev.qualifier(ev.root)
	onlyStatic := class != nil
	switch {
	case onlyStatic:
	case err == nil && (v.isObject() || v.held != nil) && !isSuper(v):
		class, _ = ev.runtimeType(v)
	default:
		_, class = ev.typeOfQualifier(ev.root)
	}
	var members []Completion
	if _, isStream := v.held.(stream); isStream {
		for _, name := range slices.Sorted(maps.Keys(streamMethods())) {
			members = append(members, Completion{Name: name, Kind: CompletesMethod, Detail: name + "(…)"})
		}
	}
	if class == nil {
		return members
	}
	if class.Kind == jdwp.TypeArray {
		members = append(members, Completion{Name: "length", Kind: CompletesField, Detail: "int"})
	}
	fields := slices.DeleteFunc(fieldsOf(class), func(c Completion) bool { return c.Kind != CompletesField || c.internal })
	return slices.DeleteFunc(slices.Concat(members, fields, ev.methodCompletions(class)), func(c Completion) bool { return c.static != onlyStatic })
}

// fieldsOf lists a class's fields as the source names them, its own first.
func fieldsOf(class *mirror.Type) []Completion {
	var fields []Completion
	for super := range class.Supertypes() {
		for _, field := range super.Fields {
			found := Completion{Name: field.Name, Kind: CompletesField, Detail: mirror.TypeName(field.Signature), static: field.Static()}
			found.internal = isJDK(super.Name) && jdwp.AccessFlags(field.Modifiers)&jdwp.AccPublic == 0
			if name, isCaptured := strings.CutPrefix(field.Name, capturedPrefix); isCaptured {
				found.Name, found.Kind = name, CompletesVariable
			} else if field.Synthetic() {
				continue
			}
			fields = append(fields, found)
		}
	}
	return fields
}

// methodCompletions lists the methods that the frame's code could call on a class. It leaves out what it cannot read.
func (ev evaluator) methodCompletions(class *mirror.Type) []Completion {
	declared, _ := mirror.Map(ev.Reader, slices.Collect(class.Supertypes()), func(t *mirror.Type) ([]*mirror.Method, error) {
		return ev.Reader.Methods(t.Class)
	})
	var methods []Completion
	for _, method := range slices.Concat(declared...) {
		if !method.Synthetic() && !strings.HasPrefix(method.Name, "<") && (ev.canAccess(method) || !isJDK(method.Owner.Name)) {
			detail := describe(method) + ": " + simpleName(mirror.TypeName(method.Result))
			methods = append(methods, Completion{Name: method.Name, Kind: CompletesMethod, Detail: detail, static: method.Static()})
		}
	}
	return methods
}
