package layout

import (
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// maxNameBytes is the longest name that a class file can hold.
const maxNameBytes = 1 << 16

// Unbox returns the primitive in an Integer, Boolean or other box. t is the object's runtime type, here and below.
func Unbox(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type) (jdwp.Value, bool, error) {
	switch t.Name {
	case "java.lang.Boolean", "java.lang.Byte", "java.lang.Character", "java.lang.Short",
		"java.lang.Integer", "java.lang.Long", "java.lang.Float", "java.lang.Double":
		values, err := Read(r, object, t, "value")
		if err != nil {
			return jdwp.Value{}, false, err
		}
		return values[0], true, nil
	}
	return jdwp.Value{}, false, nil
}

// Enum returns the name and position of an enum constant.
func Enum(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type) (name string, ordinal int, ok bool, err error) {
	base := t.Supertype("java.lang.Enum")
	if base == nil {
		return "", 0, false, nil
	}
	values, err := Read(r, object, base, "name", "ordinal")
	if err != nil || values[0].IsNull() { // null while its constructor runs
		return "", 0, false, err
	}
	name, err = Name(r, values[0])
	return name, int(values[1].Int()), err == nil, err
}

// Name reads a string that is short by nature, in one round: it does not ask for the length first.
func Name(r *mirror.Reader, str jdwp.Value) (string, error) {
	text, err := mirror.Await(r, r.VM.Conn.StringValue(str.Object(), maxNameBytes))
	return text.Value, err
}

// Sum adds up a LongAdder or a DoubleAdder, and returns a long or a double.
func Sum(r *mirror.Reader, adder jdwp.ObjectID, floating bool) (jdwp.Value, error) {
	const striped = "java.util.concurrent.atomic.Striped64"
	values, err := ReadAs(r, adder, striped, "base", "cells")
	if err != nil {
		return jdwp.Value{}, err
	}
	return sumCells(r, values[0], values[1], striped+"$Cell", floating)
}

// sumCells adds the counters that contending threads were given to a base. A double is kept as the bits of a long.
func sumCells(r *mirror.Reader, base, array jdwp.Value, cellClass string, floating bool) (jdwp.Value, error) {
	count, err := length(r, array)
	if err != nil {
		return jdwp.Value{}, err
	}
	cells, err := slots(r, array, 0, count)
	if err != nil {
		return jdwp.Value{}, err
	}
	parts, err := mirror.Map(r, cells, func(cell jdwp.Value) ([]jdwp.Value, error) {
		if cell.IsNull() {
			return nil, nil
		}
		return ReadAs(r, cell.Object(), cellClass, "value")
	})
	sum := base
	if floating {
		sum.Tag = jdwp.TagDouble
	}
	for _, part := range parts {
		switch {
		case part == nil:
		case floating:
			sum = jdwp.DoubleValue(sum.Float() + jdwp.Value{Tag: jdwp.TagDouble, Bits: part[0].Bits}.Float())
		default:
			sum.Bits += part[0].Bits
		}
	}
	return sum, err
}
