package jdwp

import "fmt"

// decoder reads the body of a packet. After its first error every read gives zero, so callers check once, at the end.
// Bytes left over are no error: a later version of the protocol may add fields.
type decoder struct {
	rest  []byte
	err   error
	sizes idSizes
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%w: %s", errMalformed, fmt.Sprintf(format, args...))
	}
	d.rest = nil
}

func (d *decoder) take(n int) []byte {
	if n > len(d.rest) {
		d.fail("it ends early")
		return nil
	}
	taken := d.rest[:n:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) uint(width uint8) (v uint64) {
	for _, b := range d.take(int(width)) {
		v = v<<8 | uint64(b)
	}
	return v
}

func (d *decoder) byte() byte             { return byte(d.uint(1)) }
func (d *decoder) bool() bool             { return d.uint(1) != 0 }
func (d *decoder) int() int               { return int(int32(d.uint(4))) }
func (d *decoder) long() int64            { return int64(d.uint(8)) }
func (d *decoder) object() ObjectID       { return ObjectID(d.uint(d.sizes.object)) }
func (d *decoder) thread() ThreadID       { return ThreadID(d.uint(d.sizes.object)) }
func (d *decoder) typeID() TypeID         { return TypeID(d.uint(d.sizes.refType)) }
func (d *decoder) method() MethodID       { return MethodID(d.uint(d.sizes.method)) }
func (d *decoder) field() FieldID         { return FieldID(d.uint(d.sizes.field)) }
func (d *decoder) frame() FrameID         { return FrameID(d.uint(d.sizes.frame)) }
func (d *decoder) request() RequestID     { return RequestID(d.int()) }
func (d *decoder) status() ClassStatus    { return ClassStatus(d.uint(4)) }
func (d *decoder) modifiers() AccessFlags { return AccessFlags(d.uint(4)) }
func (d *decoder) bytes() []byte          { return d.take(d.count()) }
func (d *decoder) nothing() struct{}      { return struct{}{} }

func (d *decoder) threads() []ThreadID { return list(d, (*decoder).thread) }

// count reads the length of a list. Each item takes at least a byte, which exposes most false lengths.
func (d *decoder) count() int {
	n := d.int()
	if n < 0 || n > len(d.rest) {
		d.fail("%d items in %d bytes", n, len(d.rest))
		return 0
	}
	return n
}

func (d *decoder) string() string {
	raw := d.bytes()
	text, _ := normalize(raw, len(raw))
	return text
}

func (d *decoder) taggedType() Type { return Type{TypeTag(d.byte()), d.typeID()} }

func (d *decoder) location() Location {
	return Location{TypeTag(d.byte()), d.typeID(), d.method(), d.long()}
}

func (d *decoder) value() Value { return d.untagged(Tag(d.byte())) }

func (d *decoder) untagged(tag Tag) Value {
	width, known := tag.width(d.sizes)
	if !known {
		d.fail("unknown value tag %d", tag)
		return Value{}
	}
	bits := d.uint(width)
	switch tag {
	case TagBoolean:
		return BoolValue(bits != 0)
	case TagByte:
		return ByteValue(int8(bits))
	case TagShort:
		return ShortValue(int16(bits))
	case TagInt:
		return IntValue(int32(bits))
	}
	return Value{tag, bits}
}

// maxPreallocated bounds the items allocated on the word of a length alone.
const maxPreallocated = 4096

func list[T any](d *decoder, item func(*decoder) T) []T {
	n := d.count()
	items := make([]T, 0, min(n, maxPreallocated))
	for ; n > 0 && d.err == nil; n-- {
		items = append(items, item(d))
	}
	return items
}

// valuesFor decodes one value for each of n fields or slots, so that callers can index the result unchecked.
func valuesFor(n int) func(*decoder) []Value {
	return func(d *decoder) []Value {
		values := list(d, (*decoder).value)
		d.expect(len(values), n)
		return values
	}
}

func (d *decoder) expect(got, asked int) {
	if got != asked {
		d.fail("%d values where %d were asked for", got, asked)
	}
}
