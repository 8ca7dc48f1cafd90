package jdwp

// FieldValue is a value to store in a field. It travels without its tag, so it must have exactly the field's type.
type FieldValue struct {
	Field FieldID
	Value Value
}

// Superclass returns a class's superclass, or 0 for java.lang.Object.
func (c *Conn) Superclass(class TypeID) *Call[TypeID] {
	return send(c, c.begin(setClassType, 1).typeID(class), (*decoder).typeID)
}

// SetStaticValues writes static fields. The JVM checks neither their types nor that they are not final.
func (c *Conn) SetStaticValues(class TypeID, values []FieldValue) *Call[struct{}] {
	return sendEmpty(c, c.begin(setClassType, 2).typeID(class).fieldValues(values))
}
