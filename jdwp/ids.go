package jdwp

// ObjectID names an object; 0 is null. It does not keep the object alive.
type ObjectID uint64

// ThreadID names a thread. It is also the [ObjectID] of the thread's object.
type ThreadID uint64

// TypeID names a reference type: a class, an interface or an array type.
type TypeID uint64

// MethodID names a method, only together with its class. A frame that runs redefined code has method 0.
type MethodID uint64

// FieldID names a field, only together with its class: the ids of instance fields repeat across classes.
type FieldID uint64

// FrameID names a frame until its thread resumes. An invoke or a pop is a resume too.
type FrameID uint64

// RequestID names an event request. Events that nobody asked for carry 0.
type RequestID int32

// TypeTag is the kind of a reference type.
type TypeTag byte

// The kinds of reference type.
const (
	TypeClass     TypeTag = 1
	TypeInterface TypeTag = 2
	TypeArray     TypeTag = 3
)

// Type is a reference type and its kind.
type Type struct {
	Kind TypeTag
	ID   TypeID
}

// Location is a place in code.
type Location struct {
	Kind   TypeTag
	Class  TypeID
	Method MethodID
	Index  int64 // offset in the bytecode; -1 in a native method
}

// idSizes holds the width in bytes of each kind of id, which the JVM chooses.
type idSizes struct {
	field, method, object, refType, frame uint8
}
