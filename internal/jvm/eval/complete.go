package eval

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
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

	static bool
}

// fieldsOf lists a class's fields as the source names them, its own first.
func fieldsOf(class *mirror.Type) []Completion {
	var fields []Completion
	for super := range class.Supertypes() {
		for _, field := range super.Fields {
			found := Completion{Name: field.Name, Kind: CompletesField, Detail: mirror.TypeName(field.Signature), static: field.Static()}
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
