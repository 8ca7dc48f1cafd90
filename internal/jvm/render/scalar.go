package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// maxPathBytes is longer than any path that a system accepts.
const maxPathBytes = 32 << 10

// Primitive shows a value that needs no reading: a primitive as Java prints it, void, or null inside a tree.
func Primitive(value jdwp.Value) capture.Value {
	if value.IsNull() {
		return capture.Value{Kind: capture.KindNull, Type: "null"}
	}
	if value.Tag == jdwp.TagVoid {
		return capture.Value{Kind: capture.KindUnexpanded, Type: "void", Text: "(invoked; no return value)"}
	}
	name := mirror.TypeName(string(rune(value.Tag)))
	kind, ok := arith.KindNamed(name)
	if !ok {
		return Unreadable("Object", fmt.Errorf("a value with tag %q is not a primitive", rune(value.Tag)))
	}
	text := mirror.FromUnits(arith.OfBits(kind, value.Bits).UTF16())
	return capture.Value{Kind: capture.KindPrimitive, Type: name, Text: text, Textual: kind == arith.Char}
}

// scalar describes an object that reads best as one value.
func (s subject) scalar() (bool, error) {
	if value, boxed, err := layout.Unbox(s.r, s.Object, s.Type); boxed || err != nil {
		s.setPrimitive(value)
		return true, err
	}
	if name, _, is, err := layout.Enum(s.r, s.Object, s.Type); err != nil {
		return false, err
	} else if is {
		s.Value.Kind, s.Value.Text = capture.KindEnum, name
		if s.Type.Super.Name != "java.lang.Enum" { // a constant with a body has a class of its own
			s.Value.Type = s.Type.Super.Name
		}
		return true, nil
	}
	const atomic = "java.util.concurrent.atomic."
	switch s.Type.Name {
	case "java.lang.String":
		return true, s.string()
	case "java.lang.StringBuilder", "java.lang.StringBuffer":
		return true, s.setOwnText(s.r.BuilderText(s.Object, s.maxStrLen))
	case atomic + "AtomicInteger", atomic + "AtomicLong", atomic + "AtomicBoolean":
		values, err := layout.Read(s.r, s.Object, s.Type, "value")
		if err != nil {
			return false, err
		}
		if s.setPrimitive(values[0]); s.Type.Name == atomic+"AtomicBoolean" {
			s.setPrimitive(jdwp.BoolValue(values[0].Bool()))
		}
		return true, nil
	case atomic + "LongAdder", atomic + "DoubleAdder":
		sum, err := layout.Sum(s.r, s.Object, s.Type.Name == atomic+"DoubleAdder")
		if err == nil {
			s.setPrimitive(sum)
		}
		return true, err
	case "java.io.File", "sun.nio.fs.WindowsPath":
		return s.textIn("path")
	case "java.net.URI":
		return s.textIn("string")
	}
	d := &decoder{r: s.r}
	text, known := d.text(s.Object, s.Type)
	if known && d.err == nil {
		s.setText(text)
	}
	return known, d.err
}

func (s subject) setPrimitive(value jdwp.Value) {
	shown := Primitive(value)
	s.Value.Kind, s.Value.Text, s.Value.Textual = shown.Kind, shown.Text, shown.Textual
}

func (s subject) setText(text string) {
	s.Value.Kind, s.Value.Text = capture.KindString, text
	s.Value = s.Value.Within(capture.Limits{MaxStrLen: s.maxStrLen})
}

func (s subject) string() error {
	s.Value.Type = "java.lang.String"
	return s.setOwnText(s.r.Text(s.Object, s.maxStrLen))
}

func (s subject) setOwnText(text mirror.Text, err error) error {
	s.Value.Kind, s.Value.Text, s.Value.Textual = capture.KindString, text.Value, true
	if text.Cut {
		s.Value.Total = text.Length
	}
	return err
}

// textIn shows the string in a field, if it has been computed.
func (s subject) textIn(field string) (bool, error) {
	values, err := layout.Read(s.r, s.Object, s.Type, field)
	if err != nil || values[0].IsNull() {
		return false, err
	}
	err = s.setOwnText(s.r.Text(values[0].Object(), s.maxStrLen))
	s.Value.Textual = false
	return true, err
}

// decoder builds text from fields. After its first error it reads nothing more and gives zeros.
type decoder struct {
	r   *mirror.Reader
	err error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// fields reads an object of a class. A null object is one whose holder is still being constructed.
func (d *decoder) fields(object jdwp.Value, class string, names ...string) []jdwp.Value {
	if object.IsNull() {
		d.fail(layout.ErrUnknownLayout)
	}
	if d.err == nil {
		values, err := layout.ReadAs(d.r, object.Object(), class, names...)
		if d.fail(err); err == nil {
			return values
		}
	}
	return make([]jdwp.Value, len(names))
}

// array reads a whole array of at most limit elements.
func (d *decoder) array(array jdwp.Value, limit int, tooLong error) []jdwp.Value {
	if array.IsNull() {
		d.fail(layout.ErrUnknownLayout)
	}
	if d.err != nil {
		return nil
	}
	length, err := d.r.Length(array.Object())
	if d.fail(err); length > limit {
		d.fail(tooLong)
		return nil
	}
	values, err := d.r.Elements(array.Object(), 0, length)
	d.fail(err)
	return values
}

// join reads the parts of a text side by side.
func (d *decoder) join(parts ...func() string) string {
	texts := make([]string, len(parts))
	d.r.Each(len(parts), func(i int) { texts[i] = parts[i]() })
	return strings.Join(texts, "")
}

func (d *decoder) text(id jdwp.ObjectID, t *mirror.Type) (string, bool) {
	object := jdwp.ObjectValue(id)
	switch t.Name {
	case "java.math.BigInteger":
		return d.bigInteger(object).String(), true
	case "java.math.BigDecimal":
		return d.bigDecimal(object), true
	case "java.util.UUID":
		halves := d.fields(object, t.Name, "mostSigBits", "leastSigBits")
		hex := fmt.Sprintf("%016x%016x", halves[0].Bits, halves[1].Bits)
		return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:], true
	case "java.util.Date", "java.sql.Date", "java.sql.Time", "java.sql.Timestamp":
		return d.legacyDate(object, t), true
	case "java.lang.Class":
		return d.class(id), true
	case "sun.nio.fs.UnixPath":
		return d.unixPath(object, t), true
	}
	if class, is := strings.CutPrefix(t.Name, javaTime); is {
		return d.time(object, class)
	}
	return "", false
}

func (d *decoder) class(object jdwp.ObjectID) string {
	reflected, err := mirror.Await(d.r, d.r.VM.Conn.ReflectedType(object))
	if d.fail(err); err != nil {
		return ""
	}
	class, err := d.r.Class(reflected.Kind, reflected.ID)
	switch d.fail(err); {
	case err != nil:
		return ""
	case len(class.Signature) == 1:
		return class.Name
	case class.Kind == jdwp.TypeInterface:
		return "interface " + class.Name
	case class.Kind == jdwp.TypeArray:
		return "class " + strings.ReplaceAll(class.Signature, "/", ".")
	}
	return "class " + class.Name
}

// unixPath decodes the bytes that the system is given, since the text is cached only once toString has run.
func (d *decoder) unixPath(object jdwp.Value, t *mirror.Type) string {
	var path []byte
	for _, b := range d.array(d.fields(object, t.Name, "path")[0], maxPathBytes, layout.ErrUnknownLayout) {
		path = append(path, byte(b.Bits))
	}
	if !utf8.Valid(path) {
		d.fail(layout.ErrUnknownLayout)
	}
	return string(path)
}
