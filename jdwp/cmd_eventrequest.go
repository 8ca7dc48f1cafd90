package jdwp

// Modifier narrows an event request. Modifiers apply in order.
type Modifier struct {
	encode func(*encoder)
}

// StepSize is how far one step goes.
type StepSize int

// The step sizes.
const (
	StepInstruction StepSize = 0
	StepLine        StepSize = 1
)

// StepDepth is how a step treats calls.
type StepDepth int

// The step depths.
const (
	StepInto StepDepth = 0
	StepOver StepDepth = 1
	StepOut  StepDepth = 2
)

// Count reports only the nth event that reaches this modifier, and none after it.
func Count(n int) Modifier { return Modifier{func(e *encoder) { e.byte(1).int(n) }} }

// ThreadOnly keeps events in one thread.
func ThreadOnly(thread ThreadID) Modifier {
	return Modifier{func(e *encoder) { e.byte(3).thread(thread) }}
}

// ClassOnly keeps events in a type and its subtypes.
func ClassOnly(class TypeID) Modifier { return Modifier{func(e *encoder) { e.byte(4).typeID(class) }} }

// ClassMatch keeps events in classes whose dotted name matches. The pattern may begin or end with one "*".
// For an exception it tests the place of the throw.
func ClassMatch(pattern string) Modifier {
	return Modifier{func(e *encoder) { e.byte(5).string(pattern) }}
}

// ClassExclude drops the events that [ClassMatch] would keep.
func ClassExclude(pattern string) Modifier {
	return Modifier{func(e *encoder) { e.byte(6).string(pattern) }}
}

// LocationOnly keeps events at one place. A breakpoint needs it.
func LocationOnly(at Location) Modifier { return Modifier{func(e *encoder) { e.byte(7).location(at) }} }

// ExceptionOnly keeps exceptions of a class and its subclasses, or of any class for 0. Uncaught means that the JVM
// found no handler when the exception was thrown.
func ExceptionOnly(class TypeID, caught, uncaught bool) Modifier {
	return Modifier{func(e *encoder) { e.byte(8).typeID(class).bool(caught).bool(uncaught) }}
}

// FieldOnly names the field to watch, and the class that declares it.
func FieldOnly(class TypeID, field FieldID) Modifier {
	return Modifier{func(e *encoder) { e.byte(9).typeID(class).field(field) }}
}

// Step describes a step. It repeats until cleared, and a second one on the same thread replaces the first.
func Step(thread ThreadID, size StepSize, depth StepDepth) Modifier {
	return Modifier{func(e *encoder) { e.byte(10).thread(thread).int(int(size)).int(int(depth)) }}
}

// InstanceOnly keeps events whose "this" is the given object.
func InstanceOnly(object ObjectID) Modifier {
	return Modifier{func(e *encoder) { e.byte(11).object(object) }}
}

// SourceNameMatch keeps class prepare events by the name of a source file, with patterns as for [ClassMatch].
func SourceNameMatch(pattern string) Modifier {
	return Modifier{func(e *encoder) { e.byte(12).string(pattern) }}
}

// PlatformThreadsOnly drops the start and death of virtual threads. JVMs without them refuse the request.
func PlatformThreadsOnly() Modifier { return Modifier{func(e *encoder) { e.byte(13) }} }

// SetEventRequest asks for events. The first can arrive before this command's reply.
func (c *Conn) SetEventRequest(kind EventKind, policy SuspendPolicy, modifiers ...Modifier) *Call[RequestID] {
	e := c.begin(setEventRequest, 1).byte(byte(kind)).byte(byte(policy)).int(len(modifiers))
	for _, m := range modifiers {
		if m.encode == nil {
			e.fail("a zero Modifier cannot be sent to the JVM")
			break
		}
		m.encode(e)
	}
	return send(c, e, (*decoder).request)
}

// ClearEventRequest ends a request. With the wrong kind it succeeds and does nothing.
func (c *Conn) ClearEventRequest(kind EventKind, id RequestID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setEventRequest, 2).byte(byte(kind)).int(int(id)))
}
