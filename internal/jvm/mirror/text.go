package mirror

import (
	"errors"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/jdwp"
)

// hugeString is the length past which a string is not worth sending whole to show its start.
const hugeString = 32 << 10

// Text is the start of a string. Lone surrogates are kept as WTF-8.
type Text struct {
	Value  string
	Length int // of the whole string, in UTF-16 units
	Cut    bool
}

// Text reads at most limit UTF-16 units of a string.
func (r *Reader) Text(str jdwp.ObjectID, limit int) (Text, error) {
	if !r.TrustStrings {
		chars, err := r.stringChars(str)
		if err != nil {
			return Text{}, err
		}
		if chars.length > max(hugeString, limit) {
			r.SawHugeString = true
			return r.decode(chars, limit)
		}
	}
	const mostBytesPerUnit = 3
	text, err := Await(r, r.VM.Conn.StringValue(str, mostBytesPerUnit*(limit+1)))
	r.SawHugeString = r.SawHugeString || text.Length > max(hugeString, limit)
	if text.Length <= limit {
		return Text{Value: text.Value, Length: text.Length}, err
	}
	return cutUnits(Units(text.Value), limit, text.Length), err
}

// StringLength returns a string's length without reading its text.
func (r *Reader) StringLength(str jdwp.ObjectID) (int, error) {
	chars, err := r.stringChars(str)
	return chars.length, err
}

// BuilderText reads at most limit UTF-16 units of a StringBuilder or StringBuffer.
func (r *Reader) BuilderText(builder jdwp.ObjectID, limit int) (Text, error) {
	base, err := r.JDKType("java.lang.AbstractStringBuilder")
	if err != nil {
		return Text{}, err
	}
	var chars charArray
	var count jdwp.Value
	err = r.All(
		func() (err error) { chars, err = r.charsOf(builder, base); return err },
		func() (err error) { count, err = r.Field(builder, base.Field("count")); return err })
	if err != nil {
		return Text{}, err
	}
	chars.length = min(chars.length, int(count.Int()))
	return r.decode(chars, limit)
}

// NewString makes a string in the JVM, kept until the reader closes.
func (r *Reader) NewString(text string) (jdwp.Value, error) {
	const attempts = 5 // the collector can take a new object before it is pinned
	var err error
	for range attempts {
		var id jdwp.ObjectID
		if id, err = Await(r, r.VM.Conn.CreateString(text)); err != nil {
			break
		}
		value := jdwp.Value{Tag: jdwp.TagString, Bits: uint64(id)}
		r.Received(value)
		if err = r.Keep(id); !errors.Is(err, jdwp.ErrInvalidObject) {
			return value, err
		}
	}
	return jdwp.Value{}, err
}

// charArray is the storage of a string: char[] up to JDK 8, then byte[] with one or two bytes for each unit.
type charArray struct {
	array    jdwp.ObjectID
	length   int
	inBytes  bool
	twoBytes bool
}

func (r *Reader) stringChars(str jdwp.ObjectID) (charArray, error) {
	stringType, err := r.JDKType("java.lang.String")
	if err != nil {
		return charArray{}, err
	}
	return r.charsOf(str, stringType)
}

func (r *Reader) charsOf(object jdwp.ObjectID, t *Type) (charArray, error) {
	fields := []*Field{t.Field("value")}
	if fields[0] == nil {
		return charArray{}, errors.New("this JVM's strings have no value field")
	}
	if coder := t.Field("coder"); coder != nil {
		fields = append(fields, coder)
	}
	values, err := r.Fields(object, fields...)
	if err != nil || values[0].IsNull() { // null while its constructor runs
		return charArray{}, err
	}
	chars := charArray{array: values[0].Object(), inBytes: fields[0].Signature == "[B", twoBytes: len(values) > 1 && values[1].Int() == 1}
	if chars.length, err = r.Length(chars.array); chars.twoBytes {
		chars.length /= 2
	}
	return chars, err
}

func (r *Reader) decode(chars charArray, limit int) (Text, error) {
	units := make([]uint16, min(chars.length, limit+1))
	if len(units) == 0 { // the JVM refuses index 0 of an empty array, even for no elements
		return Text{}, nil
	}
	var err error
	if chars.inBytes {
		err = r.unitsOfBytes(chars, units)
	} else {
		err = r.unitsOfChars(chars, units)
	}
	return cutUnits(units, limit, chars.length), err
}

// unitsOfChars reads piece by piece, since an element takes eight times the memory of its unit.
func (r *Reader) unitsOfChars(chars charArray, units []uint16) error {
	for from := 0; from < len(units); from += maxElementsAtOnce {
		elements, err := r.Elements(chars.array, from, min(maxElementsAtOnce, len(units)-from))
		if err != nil {
			return err
		}
		for i, element := range elements {
			units[from+i] = uint16(element.Bits)
		}
	}
	return nil
}

func (r *Reader) unitsOfBytes(chars charArray, units []uint16) error {
	if !chars.twoBytes {
		data, err := Await(r, r.VM.Conn.ArrayBytes(chars.array, 0, len(units)))
		for i, b := range data {
			units[i] = uint16(b)
		}
		return err
	}
	firstShift, err := r.firstByteShift()
	if err != nil {
		return err
	}
	data, err := Await(r, r.VM.Conn.ArrayBytes(chars.array, 0, 2*len(units)))
	for i := range len(data) / 2 {
		units[i] = uint16(data[2*i])<<firstShift | uint16(data[2*i+1])<<(8-firstShift)
	}
	return err
}

// firstByteShift is 8 where the JVM's machine is big-endian, and otherwise 0.
func (r *Reader) firstByteShift() (int64, error) {
	utf16Type, err := r.JDKType("java.lang.StringUTF16")
	if err != nil || utf16Type.Field("HI_BYTE_SHIFT") == nil {
		return 0, r.err // every platform of recent JDKs but two is little-endian
	}
	shift, err := r.Static(utf16Type.Field("HI_BYTE_SHIFT"))
	return shift.Int(), err
}

// cutUnits never parts a surrogate pair.
func cutUnits(units []uint16, limit, length int) Text {
	if len(units) > limit {
		if limit > 0 && utf16.DecodeRune(rune(units[limit-1]), rune(units[limit])) != utf8.RuneError {
			limit--
		}
		units = units[:limit]
	}
	return Text{Value: FromUnits(units), Length: length, Cut: len(units) < length}
}

// Units turns WTF-8 text into the UTF-16 units that Java sees.
func Units(text string) []uint16 {
	units := make([]uint16, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if len(text) >= 3 && text[0] == 0xED && text[1]&0xE0 == 0xA0 {
			units, size = append(units, 0xD000|uint16(text[1]&0x3F)<<6|uint16(text[2]&0x3F)), 3
		} else {
			units = utf16.AppendRune(units, r)
		}
		text = text[size:]
	}
	return units
}

// FromUnits is the reverse of Units.
func FromUnits(units []uint16) string {
	text := make([]byte, 0, len(units))
	for i := 0; i < len(units); i++ {
		r := rune(units[i])
		switch {
		case !utf16.IsSurrogate(r):
			text = utf8.AppendRune(text, r)
		case i+1 < len(units) && utf16.DecodeRune(r, rune(units[i+1])) != utf8.RuneError:
			i++
			text = utf8.AppendRune(text, utf16.DecodeRune(r, rune(units[i])))
		default:
			text = append(text, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		}
	}
	return string(text)
}
