package jdwp

// LineTable maps a method's bytecode to source lines.
type LineTable struct {
	Start, End int64  // the lowest and highest valid index
	Lines      []Line // in no promised order; empty when compiled without lines
}

// Line says that code for a source line begins at an index. A line can have several entries.
type Line struct {
	Index int64
	Line  int
}

// VariableTable lists a method's arguments and locals, "this" among them.
type VariableTable struct {
	ArgSlots  int // slots that "this" and the arguments take; a long or a double takes two
	Variables []Variable
}

// Variable is an argument or a local. It has a value where Start <= index < Start+Length.
type Variable struct {
	Start     int64
	Name      string
	Signature string
	Generic   string // the generic signature, if any
	Length    int
	Slot      int
}

// LineTable returns a method's lines. Native and abstract methods have none to ask for.
func (c *Conn) LineTable(class TypeID, method MethodID) *Call[LineTable] {
	return send(c, c.begin(setMethod, 1).typeID(class).method(method), func(d *decoder) LineTable {
		return LineTable{d.long(), d.long(), list(d, func(d *decoder) Line { return Line{d.long(), d.int()} })}
	})
}

// Bytecodes returns a method's code.
func (c *Conn) Bytecodes(class TypeID, method MethodID) *Call[[]byte] {
	return send(c, c.begin(setMethod, 3).typeID(class).method(method), (*decoder).bytes)
}

// IsObsolete reports whether a redefinition has replaced a method with different code.
func (c *Conn) IsObsolete(class TypeID, method MethodID) *Call[bool] {
	return send(c, c.begin(setMethod, 4).typeID(class).method(method), (*decoder).bool)
}

// VariableTable returns a method's variables, or [ErrAbsentInformation] if it was compiled without -g.
func (c *Conn) VariableTable(class TypeID, method MethodID) *Call[VariableTable] {
	return send(c, c.begin(setMethod, 5).typeID(class).method(method), func(d *decoder) VariableTable {
		return VariableTable{d.int(), list(d, func(d *decoder) Variable {
			return Variable{d.long(), d.string(), d.string(), d.string(), d.int(), d.int()}
		})}
	})
}
