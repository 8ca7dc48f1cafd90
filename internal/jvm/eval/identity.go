package eval

import (
	"errors"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	noteDistinctStrings = "== met two strings with equal text that are different objects; equals() compares the text"
	noteComparedText    = "== compared the text, since no code may run here; in Java the strings may be different objects"
)

// textIdentity says which object a text that the debugger holds would be in Java. By default that is a new one.
type textIdentity struct {
	interned bool
	// call runs the method that the debugger answered for. Only that tells whether trim(), say, makes a new string.
	call func(ev evaluator) (value, error)

	made    jdwp.Value // once the text is in the JVM
	guessed bool       // made is a new string only because no code could run
}

// knowsIdentity reports whether strings are the objects that Java would have. A condition compares their text.
func (ev evaluator) knowsIdentity() bool { return ev.Reading.Level == capture.Eval && !ev.isCondition }

// sameString is == on two strings.
func (ev evaluator) sameString(a, b value) (bool, error) {
	if a.held == nil && b.held == nil {
		if a.Object() != b.Object() && !ev.isCondition {
			if equal, _ := ev.sameText(a, b); equal { // the answer stands without the note
				ev.addNote(noteDistinctStrings)
			}
		}
		return a.Object() == b.Object(), nil
	}
	equal, err := ev.sameText(a, b)
	if !equal || err != nil || ev.isCondition || a.identity == b.identity || a.isInterned() && b.isInterned() {
		return equal, err
	}
	if ev.knowsIdentity() {
		objects, err := ev.allInJVM([]value{a, b})
		switch {
		case err != nil:
			return false, err
		case a.isGuessed() || b.isGuessed():
		case objects[0].Object() == objects[1].Object():
			return true, nil
		default:
			ev.addNote(noteDistinctStrings)
			return false, nil
		}
	}
	ev.addNote(noteComparedText)
	return true, nil
}

func (v value) isInterned() bool { return v.identity != nil && v.identity.interned }
func (v value) isGuessed() bool  { return v.identity != nil && v.identity.guessed }

// textInJVM returns the object that Java would have for a text, or a new one where the thread cannot run calls.
func (ev evaluator) textInJVM(units text, id *textIdentity) (raw jdwp.Value, err error) {
	content := mirror.FromUnits(units)
	switch {
	case id.made.Object() != 0:
		return id.made, nil
	case id.interned && ev.interned[content].Object() != 0:
		return ev.interned[content], nil
	case ev.dry:
		return jdwp.Value{}, errWouldRun
	case id.call != nil && ev.knowsIdentity():
		if result, err := id.call(ev); err == nil {
			id.made = result.Value
			return id.made, nil
		}
	}
	if id.made, err = ev.Reader.NewString(content); err != nil {
		return jdwp.Value{}, err
	}
	id.guessed = id.interned || id.call != nil
	if id.interned && ev.knowsIdentity() {
		if canonical, err := ev.callOn(typed(id.made, stringType), "intern", nil); err == nil {
			id.made, id.guessed = remember(&ev.interned, content, func() jdwp.Value { return canonical.Value }), false
		}
	}
	return id.made, nil
}

// answerOrInvoke gives a method's result from fields if it can, and else runs it.
func (ev evaluator) answerOrInvoke(method overload, receiver value, arguments []value) (value, error) {
	invoke := func(ev evaluator) (value, error) { return ev.invoke(method, receiver, arguments) }
	if method.spread || isSuper(receiver) {
		return invoke(ev)
	}
	result, err := ev.answer(method.Method, receiver, arguments)
	if errors.Is(err, errInexact) {
		return invoke(ev)
	}
	// These classes are immutable, so the call gives the same when it is made later.
	owner := method.Owner.Name
	immutable := owner == "java.lang.String" || owner == "java.lang.Class" || boxKind(owner) != 0
	if id := result.identity; immutable && id != nil && id != receiver.identity && !isValueOfObject(method.Method, arguments) {
		id.call = invoke
	}
	return result, err
}

// isValueOfObject recognises the call that gives whatever its argument's toString() gave.
func isValueOfObject(method *mirror.Method, arguments []value) bool {
	return method.Name == "valueOf" && len(arguments) == 1 && (arguments[0].isObject() || arguments[0].held != nil)
}
