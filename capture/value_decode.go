package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDecodeDepth bounds the nesting of a decoded value. It is twice the highest MaxDepth.
const maxDecodeDepth = 128

// UnmarshalJSON reads what MarshalJSON writes, so that writing it again gives the same bytes. Unknown members are ignored.
// The JSON lacks Secret and the ID of an expanded object, and does not tell a date from a string: both are Textual.
func (v *Value) UnmarshalJSON(data []byte) error {
	if !json.Valid(data) {
		return errors.New("a captured value is not valid JSON, or is nested too deep")
	}
	if string(bytes.TrimSpace(data)) == "null" {
		return nil
	}
	d := valueDecoder{data: data, tokens: json.NewDecoder(bytes.NewReader(data))}
	d.tokens.UseNumber()
	value, err := d.value(0)
	if err != nil {
		return fmt.Errorf("cannot decode a captured value: %w", err)
	}
	*v = value
	return nil
}

// valueDecoder reads by tokens, since a map would lose the order of fields.
type valueDecoder struct {
	data   []byte
	tokens *json.Decoder
}

func (d valueDecoder) value(depth int) (v Value, err error) {
	if depth > maxDecodeDepth {
		return v, fmt.Errorf("it is nested more than %d deep", maxDecodeDepth)
	}
	var scalar json.RawMessage
	truncated := false
	err = d.object(func(name string) (err error) {
		switch name {
		case "kind":
			err = d.tokens.Decode(&v.Kind)
		case "type":
			v.Type, err = d.text()
		case "note":
			v.Note, err = d.text()
		case "toStringValue":
			v.Text, err = d.text()
		case "value":
			err = d.tokens.Decode(&scalar)
		case "truncated":
			err = d.tokens.Decode(&truncated)
		case "redacted":
			err = d.tokens.Decode(&v.Redacted)
		case "totalElements":
			v.Sized, err = true, d.tokens.Decode(&v.Total)
		case "fields":
			err = d.object(func(name string) error {
				member, err := d.value(depth + 1)
				v.Fields = append(v.Fields, Field{name, member})
				return err
			})
		case "elements":
			err = d.each('[', func() error {
				member, err := d.value(depth + 1)
				v.Elements = append(v.Elements, member)
				return err
			})
		case "entries":
			err = d.each('[', func() error {
				entry, err := d.entry(depth + 1)
				v.Entries = append(v.Entries, entry)
				return err
			})
		default:
			err = d.tokens.Decode(new(json.RawMessage))
		}
		return err
	})
	v.restore(scalar, truncated)
	return v, err
}

// restore undoes what the JSON form does for its readers' sake.
func (v *Value) restore(scalar []byte, truncated bool) {
	quoted := len(scalar) > 0 && scalar[0] == '"'
	if quoted {
		v.Text = unquote(scalar)
	} else if len(scalar) > 0 {
		v.Text = string(scalar)
	}
	v.Sized = v.Sized && v.Kind == KindUnexpanded
	switch v.Kind {
	case KindNull:
		if v.Type == "undefined" {
			v.Type, v.Text = "", v.Type
		}
	case KindPrimitive:
		// A character is quoted, and so are NaN and the infinities.
		_, size := decodeRune(v.Text)
		v.Textual = quoted && (size == len(v.Text) || json.Valid([]byte(v.Text)))
	case KindString:
		v.Textual = !v.Redacted
		if at := strings.LastIndex(v.Text, "...("); truncated && at >= 0 {
			if total, err := strconv.Atoi(strings.TrimSuffix(v.Text[at+len("...("):], " chars)")); err == nil && total > 0 {
				v.Text, v.Total = v.Text[:at], total
			}
		}
	case KindUnexpanded:
		if id, ok := strings.CutPrefix(v.Text, "<"+v.Type+"@"); ok && strings.HasSuffix(id, ">") {
			v.Text, v.ID = "", strings.TrimSuffix(id, ">")
		}
	case KindObject:
		v.Total = max(v.Total, len(v.Fields))
	}
}

func (d valueDecoder) entry(depth int) (e Entry, err error) {
	err = d.object(func(name string) (err error) {
		switch name {
		case "key":
			e.Key, err = d.value(depth)
		case "value":
			e.Value, err = d.value(depth)
		default:
			err = d.tokens.Decode(new(json.RawMessage))
		}
		return err
	})
	return e, err
}

func (d valueDecoder) object(member func(name string) error) error {
	return d.each('{', func() error {
		name, err := d.text()
		if err != nil {
			return err
		}
		return member(name)
	})
}

func (d valueDecoder) each(opening json.Delim, item func() error) error {
	if token, err := d.tokens.Token(); err != nil || token != opening {
		return fmt.Errorf("expected %v before byte %d", opening, d.tokens.InputOffset())
	}
	for d.tokens.More() {
		if err := item(); err != nil {
			return err
		}
	}
	_, err := d.tokens.Token()
	return err
}

// text reads a string from the input's own bytes, since encoding/json replaces lone surrogates.
func (d valueDecoder) text() (string, error) {
	start := d.tokens.InputOffset()
	token, err := d.tokens.Token()
	if _, isText := token.(string); err != nil || !isText {
		return "", fmt.Errorf("expected a string after byte %d", start)
	}
	literal := d.data[start:d.tokens.InputOffset()]
	return unquote(literal[bytes.IndexByte(literal, '"'):]), nil
}

// unquote reads a valid JSON string. A lone surrogate becomes its three WTF-8 bytes.
func unquote(literal []byte) string {
	const escapeSize = len(`\u0000`)
	unitAt := func(escape []byte) rune {
		unit, _ := strconv.ParseUint(string(escape[2:escapeSize]), 16, 16)
		return rune(unit)
	}
	var out []byte
	for rest := literal[1 : len(literal)-1]; len(rest) > 0; {
		switch {
		case rest[0] != '\\':
			out, rest = append(out, rest[0]), rest[1:]
		case rest[1] != 'u':
			out, rest = append(out, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, rest[1])]), rest[2:]
		default:
			r := unitAt(rest)
			rest = rest[escapeSize:]
			if bytes.HasPrefix(rest, []byte(`\u`)) {
				if pair := utf16.DecodeRune(r, unitAt(rest)); pair != utf8.RuneError {
					r, rest = pair, rest[escapeSize:]
				}
			}
			if utf16.IsSurrogate(r) {
				out = append(out, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
			} else {
				out = utf8.AppendRune(out, r)
			}
		}
	}
	return string(out)
}
