package jdwp

import (
	"encoding/binary"
	"fmt"
	"math"
)

// encoder appends to a buffer. It keeps its first error, so callers check once, at the end.
type encoder struct {
	buf   []byte
	err   error
	sizes idSizes
}

func (e *encoder) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

func (e *encoder) uint(v uint64, width uint8) *encoder {
	n := len(e.buf)
	e.buf = binary.BigEndian.AppendUint64(e.buf, v<<(64-8*width))[:n+int(width)]
	return e
}

func (e *encoder) id(v uint64, width uint8) *encoder {
	if v>>(8*width) != 0 {
		e.fail("id %#x is not from this JVM, whose ids have %d bytes", v, width)
	}
	return e.uint(v, width)
}

func (e *encoder) int(v int) *encoder {
	if v < math.MinInt32 || v > math.MaxInt32 {
		e.fail("%d does not fit a Java int", v)
	}
	return e.uint(uint64(v), 4)
}

func (e *encoder) byte(v byte) *encoder        { return e.uint(uint64(v), 1) }
func (e *encoder) bool(v bool) *encoder        { return e.uint(BoolValue(v).Bits, 1) }
func (e *encoder) object(id ObjectID) *encoder { return e.id(uint64(id), e.sizes.object) }
func (e *encoder) thread(id ThreadID) *encoder { return e.id(uint64(id), e.sizes.object) }
func (e *encoder) typeID(id TypeID) *encoder   { return e.id(uint64(id), e.sizes.refType) }
func (e *encoder) method(id MethodID) *encoder { return e.id(uint64(id), e.sizes.method) }
func (e *encoder) field(id FieldID) *encoder   { return e.id(uint64(id), e.sizes.field) }
func (e *encoder) frame(id FrameID) *encoder   { return e.id(uint64(id), e.sizes.frame) }

func (e *encoder) bytes(data []byte) *encoder {
	e.int(len(data))
	e.buf = append(e.buf, data...)
	return e
}

// string repairs invalid bytes, which the agent would hand to JNI unchecked.
func (e *encoder) string(s string) *encoder {
	s, _ = normalize([]byte(s), len(s))
	e.int(len(s))
	e.buf = append(e.buf, s...)
	return e
}

func (e *encoder) location(l Location) *encoder {
	return e.byte(byte(l.Kind)).typeID(l.Class).method(l.Method).uint(uint64(l.Index), 8)
}

func (e *encoder) value(v Value) { e.byte(byte(v.Tag)).untagged(v) }

func (e *encoder) untagged(v Value) {
	width, known := v.Tag.width(e.sizes)
	if !known || v.Tag == TagVoid {
		e.fail("a value with tag %q cannot be sent to the JVM", rune(v.Tag))
	}
	if v.Tag.IsObject() {
		e.id(v.Bits, width)
		return
	}
	e.uint(v.Bits, width)
}

func (e *encoder) fields(ids []FieldID) *encoder {
	e.int(len(ids))
	for _, id := range ids {
		e.field(id)
	}
	return e
}

func (e *encoder) fieldValues(values []FieldValue) *encoder {
	e.int(len(values))
	for _, v := range values {
		e.field(v.Field).untagged(v.Value)
	}
	return e
}
