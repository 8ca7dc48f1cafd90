package classfile

import (
	"encoding/binary"
	"errors"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

var errTruncated = errors.New("it ends too soon")

// reader reads big-endian data. After the first failure it gives zeros, so callers check err once.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.rest)) {
		r.fail(errTruncated)
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) u1() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) u2() uint16 {
	if b := r.bytes(2); b != nil {
		return binary.BigEndian.Uint16(b)
	}
	return 0
}

func (r *reader) u4() uint32 {
	if b := r.bytes(4); b != nil {
		return binary.BigEndian.Uint32(b)
	}
	return 0
}

// repeat reads a count and calls item that often, or until a read fails.
func (r *reader) repeat(item func()) {
	for n := r.u2(); n > 0 && r.err == nil; n-- {
		item()
	}
}

// decodeText decodes modified UTF-8, where NUL takes two bytes and each half of a surrogate pair takes three.
// Standard UTF-8, which some tools write into SourceDebugExtension, passes too. Anything else becomes U+FFFD.
func decodeText(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	units := make([]uint16, 0, len(b))
	for len(b) > 0 {
		char, size := utf8.DecodeRune(b)
		switch {
		case len(b) >= 2 && slices.Equal(b[:2], []byte{0xc0, 0x80}):
			units, size = append(units, 0), 2
		case len(b) >= 3 && b[0] == 0xed && b[1]&0xe0 == 0xa0 && b[2]&0xc0 == 0x80:
			units, size = append(units, 0xd000|uint16(b[1]&0x3f)<<6|uint16(b[2]&0x3f)), 3
		default:
			units = utf16.AppendRune(units, char)
		}
		b = b[size:]
	}
	return string(utf16.Decode(units))
}
