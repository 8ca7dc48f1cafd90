package mirror

import (
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/jdwp"
)

// maxElementsAtOnce keeps the JVM alive. Its agent reserves a JNI local reference for each element of an object
// array that one command reads, and aborts the JVM when refused, which HotSpot does above 65,536.
const maxElementsAtOnce = 32 << 10

// fieldRead gathers the fields that branches want of one object in one round.
type fieldRead struct {
	object jdwp.ObjectID
	fields []jdwp.FieldID
	call   *jdwp.Call[[]jdwp.Value]
	noted  bool
}

// Fields reads instance fields. The object must be of a type that has them: the JVM does not check,
// and answers with wrong data or crashes. TypeOf and DeclaredType give that certainty.
func (r *Reader) Fields(object jdwp.ObjectID, fields ...*Field) ([]jdwp.Value, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	for _, field := range fields {
		if field.Static() {
			return nil, fmt.Errorf("field %s is static", field.Name)
		}
	}
	read := r.fieldReadOf(object)
	start := len(read.fields)
	for _, field := range fields {
		read.fields = append(read.fields, field.ID)
	}
	if err := r.awaitRound(); err != nil {
		return nil, err
	}
	values, err := r.gathered(read.call, len(read.fields), &read.noted)
	if err != nil {
		return nil, err
	}
	return slices.Clip(values[start : start+len(fields)]), nil
}

// Branches that want the same object are neighbours as a rule, so a short look back finds them.
func (r *Reader) fieldReadOf(object jdwp.ObjectID) *fieldRead {
	const lookBack = 16
	for _, read := range r.fieldReads[max(0, len(r.fieldReads)-lookBack):] {
		if read.object == object {
			return read
		}
	}
	read := &fieldRead{object: object}
	r.fieldReads = append(r.fieldReads, read)
	return read
}

func (r *Reader) sendGatheredReads() {
	for _, read := range r.fieldReads {
		read.call = r.VM.Conn.FieldValues(read.object, read.fields)
		r.outstanding = append(r.outstanding, read.call)
	}
	for _, read := range r.slotReads {
		read.call = r.VM.Conn.FrameValues(read.thread, read.frame, read.slots)
		r.outstanding = append(r.outstanding, read.call)
	}
	r.fieldReads, r.slotReads = r.fieldReads[:0], r.slotReads[:0]
}

// gathered returns the reply to a shared read, and notes its ids once.
func (r *Reader) gathered(call *jdwp.Call[[]jdwp.Value], asked int, noted *bool) ([]jdwp.Value, error) {
	values, err := call.Wait(r.ctx)
	if err == nil && len(values) != asked {
		return nil, fmt.Errorf("the JVM sent %d values where %d were asked for", len(values), asked)
	}
	if !*noted {
		*noted = true
		r.Received(values...)
	}
	return values, err
}

// Field reads one field, under the rule of Fields. For a static field the object is ignored.
func (r *Reader) Field(object jdwp.ObjectID, field *Field) (jdwp.Value, error) {
	if field.Static() {
		return r.Static(field)
	}
	values, err := r.Fields(object, field)
	if err != nil {
		return jdwp.Value{}, err
	}
	return values[0], nil
}

// Static reads a static field. It is zero while its class is not initialised: see Initialized.
func (r *Reader) Static(field *Field) (jdwp.Value, error) {
	values, err := Await(r, r.VM.Conn.StaticValues(field.Owner.ID, []jdwp.FieldID{field.ID}))
	if err != nil || len(values) == 0 {
		return jdwp.Value{}, err
	}
	r.Received(values...)
	return values[0], nil
}

// Initialized reports whether a class's static initialiser has run to its end.
func (r *Reader) Initialized(class *Class) (bool, error) {
	if class.initialized.Load() {
		return true, nil
	}
	status, err := Await(r, r.VM.Conn.ClassStatus(class.ID))
	if status&jdwp.ClassInitialized != 0 {
		class.initialized.Store(true)
	}
	return class.initialized.Load(), err
}

// Length returns an array's length.
func (r *Reader) Length(array jdwp.ObjectID) (int, error) {
	return Await(r, r.VM.Conn.ArrayLength(array))
}

// Elements reads part of an array. The JVM refuses a range that passes the end.
func (r *Reader) Elements(array jdwp.ObjectID, start, count int) ([]jdwp.Value, error) {
	if count <= 0 {
		return nil, nil // the JVM refuses index 0 of an empty array, even for no elements
	}
	if count > maxElementsAtOnce {
		var starts []int
		for from := start; from < start+count; from += maxElementsAtOnce {
			starts = append(starts, from)
		}
		parts, err := Map(r, starts, func(from int) ([]jdwp.Value, error) {
			return r.Elements(array, from, min(maxElementsAtOnce, start+count-from))
		})
		if err != nil {
			return nil, err
		}
		return slices.Concat(parts...), nil
	}
	values, err := Await(r, r.VM.Conn.ArrayValues(array, start, count))
	r.Received(values...)
	return values, err
}
