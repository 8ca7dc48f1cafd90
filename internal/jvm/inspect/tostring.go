package inspect

import (
	"errors"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

const toStringName = "toString()"

// offerToString returns the lazy child of an object that overrides toString. The JDK's collections get none: it
// would add nothing to their elements, and that of a large one can exhaust the program's heap.
func (h *Handles) offerToString(r *mirror.Reader, parent handle, shape *render.Shape, level capture.Level) ([]target.Variable, error) {
	if sequence := shape.Sequence; level < capture.Eval || sequence != nil && (sequence.Collection == nil || sequence.Collection.Exact) {
		return nil, nil
	}
	method, err := toStringOf(r, shape.Type)
	if err != nil || method.Owner.Name == "java.lang.Object" {
		return nil, err
	}
	call := identity{role: roleToString, thread: parent.thread, value: jdwp.ObjectValue(shape.Object)}
	if parent.operand != "" {
		call.expression = parent.operand + "." + toStringName
	}
	return []target.Variable{{
		Name: toStringName, DeclaredType: "java.lang.String", Expression: call.expression, Lazy: true, Ref: h.add(handle{identity: call}),
		Value: capture.Value{Kind: capture.KindUnexpanded, Type: "java.lang.String", Text: "(runs when opened)"},
	}}, nil
}

func toStringOf(r *mirror.Reader, t *mirror.Type) (*mirror.Method, error) {
	methods, err := r.MethodsNamed(t, "toString")
	if err != nil {
		return nil, err
	}
	for _, method := range methods {
		if method.Descriptor == "()Ljava/lang/String;" && !method.Static() {
			return method, nil
		}
	}
	return nil, errors.New(t.Name + " has no toString()")
}

// callToString shows a failure as the child's text, so that it hides nothing else.
func callToString(r *mirror.Reader, call handle, reading target.Reading) ([]target.Variable, error) {
	if reading.Level < capture.Eval {
		return nil, errors.New("toString() runs code in the program, which this client may not do now")
	}
	t, err := r.TypeOf(call.value.Object())
	if err != nil {
		return nil, err
	}
	method, err := toStringOf(r, t)
	if err != nil {
		return nil, err
	}
	child := target.Variable{Name: toStringName, DeclaredType: "java.lang.String", Expression: call.expression}
	result, err := r.Invoke(call.thread, mirror.Call{Method: method, Receiver: call.value.Object(), Timeout: reading.CallTimeout})
	if err == nil {
		child.Value = render.Tree(r, result, reading.Limits)
		return []target.Variable{child}, r.Err()
	}
	child.Value = capture.Value{Kind: capture.KindUnexpanded, Type: child.DeclaredType, Text: err.Error()}
	if thrown, is := errors.AsType[*mirror.ThrownError](err); is {
		limits := reading.Limits
		limits.MaxDepth = 1
		limits.MaxRenderNodes = capture.DefaultLimits().MaxRenderNodes
		child.Value.Text = toStringName + " threw " + render.Tree(r, thrown.Exception, limits).Redact("").String()
	}
	return []target.Variable{child}, r.Err()
}
