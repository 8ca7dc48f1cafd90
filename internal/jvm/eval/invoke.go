package eval

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// needEval refuses an action below the level that may do anything.
func (ev evaluator) needEval(action string) error {
	switch ev.Reading.Level {
	case capture.Safe:
		return notFound("%s is not allowed while %s; read fields instead, or have that lifted and set allowEval", action, ev.whySafe())
	case capture.Getters:
		if ev.isHover() {
			return notFound("%s is more than a hover may do; evaluate it in the debug console", action)
		}
		return notFound("%s is not allowed without allowEval, which permits more than getters", action)
	}
	return nil
}

// isHover reports that the refusal goes to a person, who has no allowEval.
func (ev evaluator) isHover() bool {
	return ev.Reading.Level == capture.Getters && !ev.Reading.AgentPaths
}

func (ev evaluator) whySafe() string { return cmp.Or(ev.Reading.WhySafe, "safeMode is on") }

// mayCall applies the level to a method that fields cannot answer for.
func (ev evaluator) mayCall(method *mirror.Method, receiver value) error {
	if ev.Reading.Level == capture.Eval {
		return nil
	}
	harmless := (isGetter(method) || ev.indexing && method.Name == "get") && receiver.isObject()
	if harmless {
		runtime, err := ev.runtimeType(receiver)
		if err != nil {
			return err
		}
		harmless = !changesState(runtime, method.Name)
	}
	switch {
	case !harmless:
		return ev.needEval("calling " + describe(method))
	case ev.Reading.Level == capture.Safe:
		return notFound("%s() runs the program's code, which is not allowed while %s; read a field instead", method.Name, ev.whySafe())
	}
	return nil
}

// checkLockOrder refuses a getter that would take a monitor while the thread holds others. The program never takes
// them in that order, so the call could deadlock it for good.
func (ev evaluator) checkLockOrder(method *mirror.Method, receiver value) error {
	if ev.Reading.Level == capture.Eval {
		return nil
	}
	if locks, err := ev.isSynchronized(method); !locks {
		return err
	}
	owned, err := mirror.Await(ev.Reader, ev.Reader.VM.Conn.OwnedMonitors(ev.Frame.Thread.ID))
	if err != nil {
		return fmt.Errorf("%s() is synchronized, and the thread's locks cannot be read: %w", method.Name, err)
	}
	ev.Reader.Received(owned...)
	if len(owned) == 0 || slices.ContainsFunc(owned, func(monitor jdwp.Value) bool { return monitor.Object() == receiver.Object() }) {
		return nil
	}
	return notFound("%s() is synchronized and this thread holds another lock, so calling it could deadlock the program; "+
		"read the field instead", method.Name)
}

// isSynchronized sees through a bridge, which lacks the flag of the method that it forwards to.
func (ev evaluator) isSynchronized(method *mirror.Method) (bool, error) {
	const synchronized = 0x0020
	if !method.Bridge() {
		return method.Modifiers&synchronized != 0, nil
	}
	owner, err := ev.Reader.Type(method.Owner)
	for class := owner; class != nil && err == nil; class = class.Super {
		var methods []*mirror.Method
		methods, err = ev.Reader.Methods(class.Class)
		for _, m := range methods {
			if !m.Bridge() && m.Name == method.Name && slices.Equal(m.Parameters, method.Parameters) {
				return m.Modifiers&synchronized != 0, nil
			}
		}
	}
	return false, err
}

func isGetter(method *mirror.Method) bool {
	if len(method.Parameters) > 0 || method.Static() || method.Result == "V" {
		return false
	}
	if property, ok := strings.CutPrefix(method.Name, "get"); ok {
		return isCapitalised(property)
	}
	if property, ok := strings.CutPrefix(method.Name, "is"); ok {
		return isCapitalised(property) && method.Result == "Z"
	}
	return slices.Contains([]string{"size", "length", "toString", "hashCode"}, method.Name)
}

// falseGetters are named like getters, but count, consume or connect.
var falseGetters = map[string]*regexp.Regexp{
	"java.lang.Object":       regexp.MustCompile(`^getAnd\p{Lu}`),
	"java.nio.ByteBuffer":    regexp.MustCompile(`^get(Char|Short|Int|Long|Float|Double)$`),
	"java.net.URLConnection": regexp.MustCompile(`^get(Content|Response|Header|InputStream|OutputStream|Date|Expiration|LastModified)`),
	"java.net.URL":           regexp.MustCompile(`^getContent$`),
	"java.sql.Statement":     regexp.MustCompile(`^getMoreResults$`),
	"javax.sql.DataSource":   regexp.MustCompile(`^getConnection$`),

	"java.util.zip.ZipInputStream": regexp.MustCompile(`^getNext`),
}

func changesState(runtime *mirror.Type, method string) bool {
	for super := range runtime.Supertypes() {
		if pattern := falseGetters[super.Name]; pattern != nil && pattern.MatchString(method) {
			return true
		}
	}
	return false
}

// invoke runs a method in the program. Its arguments have been through coerce.
func (ev evaluator) invoke(method overload, receiver value, arguments []value) (value, error) {
	if err := ev.mayCall(method.Method, receiver); err != nil {
		return value{}, err
	}
	if ev.dry {
		return value{}, errWouldRun
	}
	if err := ev.checkLockOrder(method.Method, receiver); err != nil {
		return value{}, err
	}
	if method.Abstract() && isSuper(receiver) {
		return value{}, fmt.Errorf("%s is abstract in %s", describe(method.Method), method.Owner.Name)
	}
	given := arguments
	if last := len(method.Parameters) - 1; method.spread {
		packed, err := ev.arrayOf(method.Parameters[last], method.Owner, arguments[last:])
		if err != nil {
			return value{}, err
		}
		arguments = append(arguments[:last:last], packed)
	}
	raw, err := ev.allInJVM(append([]value{receiver}, arguments...))
	if err != nil {
		return value{}, err
	}
	result, err := ev.run(mirror.Call{Method: method.Method, Receiver: raw[0].Object(), Arguments: raw[1:], NonVirtual: isSuper(receiver)})
	if thrown, isThrown := errors.AsType[*thrownError](err); isThrown {
		thrown.secret = ev.anyOf(receiver.secret, ev.secrecyOfCall(method.Method, receiver, given, stringValue(thrown.message)))
	}
	if method.Result == "V" && method.Name != "<init>" {
		return voidValue(), err
	}
	returned := typed(result, unknownType)
	returned.secret = ev.secrecyOfCall(method.Method, receiver, given, returned)
	return returned, err
}

// beforeChange comes before anything that changes the program.
func (ev evaluator) beforeChange() error {
	if ev.dry {
		return errWouldRun
	}
	ev.effects++
	clear(ev.missing)
	return nil
}

// thrownError is an exception that ended a call into the program.
type thrownError struct {
	method, class, message string
	secret                 *secrecy
}

func (e *thrownError) Error() string { return threw(e.method, e.class, e.message).Error() }

func (ev evaluator) run(call mirror.Call) (jdwp.Value, error) {
	if err := ev.beforeChange(); err != nil {
		return jdwp.Value{}, err
	}
	call.Timeout = ev.Reading.CallTimeout
	result, err := ev.Reader.Invoke(ev.Frame.Thread, call)
	var thrown *mirror.ThrownError
	if !errors.As(err, &thrown) {
		return result, err
	}
	exception := value{Value: thrown.Exception}
	return jdwp.Value{}, &thrownError{method: nameOfMethod(call.Method), class: ev.typeName(exception), message: ev.messageOf(exception)}
}

// messageOf reads an exception's message from its field, and gives "" if it cannot.
func (ev evaluator) messageOf(exception value) string {
	const longestMessage = 500
	message, err := ev.jdkField(exception, "java.lang.Throwable", "detailMessage")
	if err != nil || !message.isString() {
		return ""
	}
	start, _ := ev.Reader.Text(message.Object(), longestMessage)
	if start.Cut {
		return start.Value + "…"
	}
	return start.Value
}

// jdkField reads a field that a class of the JDK declares, of an object that is known to extend that class.
func (ev evaluator) jdkField(object value, className, name string) (value, error) {
	class, err := ev.Reader.JDKType(className)
	if err != nil {
		return value{}, err
	}
	if class.Field(name) == nil {
		return value{}, errInexact
	}
	return ev.read(fieldVariable(object, class.Field(name)))
}

// runJDK calls a static method or constructor of the JDK for the evaluator's own needs.
// parameters is the start of its descriptor, such as "(I)".
func (ev evaluator) runJDK(className, name, parameters string, arguments ...jdwp.Value) (jdwp.Value, error) {
	class, err := ev.jdkType(className)
	if err != nil {
		return jdwp.Value{}, err
	}
	methods, err := ev.Reader.Methods(class.Class)
	if err != nil {
		return jdwp.Value{}, err
	}
	for _, method := range methods {
		if method.Name == name && strings.HasPrefix(method.Descriptor, parameters) {
			return ev.run(mirror.Call{Method: method, Arguments: arguments})
		}
	}
	return jdwp.Value{}, fmt.Errorf("this JVM's %s has no method %s%s", className, name, parameters)
}
