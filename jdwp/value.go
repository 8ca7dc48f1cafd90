package jdwp

import "math"

// Tag is the type of a [Value]. The first byte of a type signature is a valid tag for that type.
type Tag byte

// The tags. The JVM gives some kinds of object a tag of their own; TagObject is accepted for all of them.
const (
	TagVoid        Tag = 'V'
	TagBoolean     Tag = 'Z'
	TagByte        Tag = 'B'
	TagChar        Tag = 'C'
	TagShort       Tag = 'S'
	TagInt         Tag = 'I'
	TagLong        Tag = 'J'
	TagFloat       Tag = 'F'
	TagDouble      Tag = 'D'
	TagObject      Tag = 'L'
	TagArray       Tag = '['
	TagString      Tag = 's'
	TagThread      Tag = 't'
	TagThreadGroup Tag = 'g'
	TagClassLoader Tag = 'l'
	TagClassObject Tag = 'c'
)

// IsObject reports whether values with this tag are references.
func (t Tag) IsObject() bool {
	switch t {
	case TagObject, TagArray, TagString, TagThread, TagThreadGroup, TagClassLoader, TagClassObject:
		return true
	}
	return false
}

// width returns the size on the wire of a value with this tag.
func (t Tag) width(sizes idSizes) (width uint8, known bool) {
	switch t {
	case TagVoid:
		return 0, true
	case TagBoolean, TagByte:
		return 1, true
	case TagChar, TagShort:
		return 2, true
	case TagInt, TagFloat:
		return 4, true
	case TagLong, TagDouble:
		return 8, true
	}
	return sizes.object, t.IsObject()
}

// Value is a primitive or a reference. In Bits, byte, short and int are sign-extended, char is zero-extended, a
// boolean is 0 or 1, float and double are their 32 or 64 IEEE bits, and a reference is its id.
type Value struct {
	Tag  Tag
	Bits uint64
}

// BoolValue returns a Java boolean.
func BoolValue(v bool) Value {
	if v {
		return Value{TagBoolean, 1}
	}
	return Value{TagBoolean, 0}
}

// ByteValue returns a Java byte.
func ByteValue(v int8) Value { return Value{TagByte, uint64(v)} }

// CharValue returns a Java char.
func CharValue(v uint16) Value { return Value{TagChar, uint64(v)} }

// ShortValue returns a Java short.
func ShortValue(v int16) Value { return Value{TagShort, uint64(v)} }

// IntValue returns a Java int.
func IntValue(v int32) Value { return Value{TagInt, uint64(v)} }

// LongValue returns a Java long.
func LongValue(v int64) Value { return Value{TagLong, uint64(v)} }

// FloatValue returns a Java float.
func FloatValue(v float32) Value { return Value{TagFloat, uint64(math.Float32bits(v))} }

// DoubleValue returns a Java double.
func DoubleValue(v float64) Value { return Value{TagDouble, math.Float64bits(v)} }

// ObjectValue returns a reference to any kind of object, or null for id 0.
func ObjectValue(id ObjectID) Value { return Value{TagObject, uint64(id)} }

// Object returns the id of a reference, and 0 for a primitive.
func (v Value) Object() ObjectID {
	if !v.Tag.IsObject() {
		return 0
	}
	return ObjectID(v.Bits)
}

// IsNull reports whether v is the null reference.
func (v Value) IsNull() bool { return v.Bits == 0 && v.Tag.IsObject() }

// Bool returns the value of a boolean.
func (v Value) Bool() bool { return v.Bits != 0 }

// Int returns the value of a byte, char, short, int or long. It has no meaning for other tags.
func (v Value) Int() int64 { return int64(v.Bits) }

// Float returns the value of a float or a double, or that of an integer converted to a double.
func (v Value) Float() float64 {
	switch v.Tag {
	case TagFloat:
		return float64(math.Float32frombits(uint32(v.Bits)))
	case TagDouble:
		return math.Float64frombits(v.Bits)
	}
	return float64(v.Int())
}
