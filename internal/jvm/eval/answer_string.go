package eval

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// maxText bounds, in UTF-16 units, a string that an expression reads whole or makes.
const maxText = 1 << 20

var errLongText = fmt.Errorf("a string of more than %d characters is too long to compute with; take a substring of it first", maxText)

func boundedText(units text) (value, error) {
	if len(units) > maxText {
		return value{}, errLongText
	}
	return heldValue(units), nil
}

// startOf returns at least the first n units of a string, or all if it is shorter, and its whole length.
func (ev evaluator) startOf(v value, n int) (text, int, error) {
	if units, isHeld := v.held.(text); isHeld {
		return units, len(units), nil
	}
	// One more, since the reader does not part a surrogate pair.
	start, err := ev.Reader.Text(v.Object(), min(max(n, 0), maxText)+1)
	units := mirror.Units(start.Value)
	if err == nil && len(units) < min(n, start.Length) {
		err = errLongText
	}
	return units, start.Length, err
}

func (ev evaluator) textOf(v value) (text, error) {
	units, length, err := ev.startOf(v, maxText)
	if err == nil && length > len(units) {
		err = errLongText
	}
	return units, err
}

func (ev evaluator) sameText(a, b value) (bool, error) {
	if a.held == nil {
		a, b = b, a
	}
	if known, isHeld := a.held.(text); isHeld {
		start, length, err := ev.startOf(b, len(known))
		return length == len(known) && slices.Equal(start, known), err
	}
	if a.Object() == b.Object() {
		return true, nil
	}
	texts, err := both(ev, a, b, ev.textOf)
	return err == nil && slices.Equal(texts[0], texts[1]), err
}

func (ev evaluator) lengthOf(v value) (int, error) {
	if v.held == nil && !ev.Reader.TrustStrings {
		return ev.Reader.StringLength(v.Object())
	}
	_, length, err := ev.startOf(v, 0)
	return length, err
}

func (ev evaluator) answerString(key string, receiver value, arguments []value) (value, error) {
	switch key {
	case "toString()":
		return receiver, nil
	case "length()":
		length, err := ev.lengthOf(receiver)
		return intValue(length), err
	case "isEmpty()":
		length, err := ev.lengthOf(receiver)
		return boolValue(length == 0), err
	case "charAt(I)":
		at := int(arguments[0].Int())
		start, length, err := ev.startOf(receiver, at+1)
		if err != nil {
			return value{}, err
		}
		if at < 0 || at >= length {
			return value{}, threw("charAt", "java.lang.StringIndexOutOfBoundsException", fmt.Sprintf("index %d, length %d", at, length))
		}
		return primitiveValue(arith.OfChar(start[at])), nil
	case "substring(I)", "substring(II)":
		return ev.substring(receiver, arguments)
	case "startsWith(Ljava/lang/String;)":
		if !arguments[0].isString() {
			return value{}, errInexact
		}
		prefix, err := ev.textOf(arguments[0])
		if err != nil {
			return value{}, err
		}
		start, _, err := ev.startOf(receiver, len(prefix))
		return boolValue(len(start) >= len(prefix) && slices.Equal(start[:len(prefix)], prefix)), err
	}
	return ev.answerWholeString(key, receiver, arguments)
}

func (ev evaluator) substring(receiver value, arguments []value) (value, error) {
	begin, end := int(arguments[0].Int()), maxText
	if len(arguments) == 2 {
		end = int(arguments[1].Int())
	}
	start, length, err := ev.startOf(receiver, end)
	if len(arguments) == 1 {
		end = length
	}
	switch {
	case err != nil:
		return value{}, err
	case begin < 0 || begin > end || end > length:
		return value{}, threw("substring", "java.lang.StringIndexOutOfBoundsException", fmt.Sprintf("begin %d, end %d, length %d", begin, end, length))
	case end > len(start):
		return value{}, errLongText
	}
	return heldValue(start[begin:end]), nil
}

// wholeStringMethods take the receiver's text, and that of their argument if they have one.
// They return false where Java's answer depends on tables or a locale that we do not have.
var wholeStringMethods = map[string]func(s, t text) (value, bool){
	"hashCode()":     func(s, _ text) (value, bool) { return intValue(int(hashOfText(s))), true },
	"trim()":         func(s, _ text) (value, bool) { return heldValue(trim(s)), true },
	"isBlank()":      func(s, _ text) (value, bool) { return boolValue(!slices.ContainsFunc(s, isNotBlank)), isASCII(s) },
	"indexOf(I)":     func(s, t text) (value, bool) { return intValue(indexOf(s, t, false)), true },
	"lastIndexOf(I)": func(s, t text) (value, bool) { return intValue(indexOf(s, t, true)), true },

	"indexOf(Ljava/lang/String;)":        func(s, t text) (value, bool) { return intValue(indexOf(s, t, false)), true },
	"lastIndexOf(Ljava/lang/String;)":    func(s, t text) (value, bool) { return intValue(indexOf(s, t, true)), true },
	"contains(Ljava/lang/CharSequence;)": func(s, t text) (value, bool) { return boolValue(indexOf(s, t, false) >= 0), true },
	"concat(Ljava/lang/String;)":         func(s, t text) (value, bool) { return heldValue(slices.Concat(s, t)), len(s)+len(t) <= maxText },
	"compareTo(Ljava/lang/String;)":      func(s, t text) (value, bool) { return intValue(compareTexts(s, t)), true },
	"endsWith(Ljava/lang/String;)": func(s, t text) (value, bool) {
		return boolValue(len(s) >= len(t) && slices.Equal(s[len(s)-len(t):], t)), true
	},
	"equalsIgnoreCase(Ljava/lang/String;)": equalsIgnoreCase,
}

func (ev evaluator) answerWholeString(key string, receiver value, arguments []value) (value, error) {
	if key == "toLowerCase()" || key == "toUpperCase()" {
		return ev.changeCase(receiver, key == "toUpperCase()")
	}
	method := wholeStringMethods[key]
	argument := stringValue("")
	switch {
	case method == nil:
		return value{}, errInexact
	case len(arguments) == 0:
	case arguments[0].isString():
		argument = arguments[0]
	case arguments[0].IsNull() && key == "equalsIgnoreCase(Ljava/lang/String;)":
		return boolValue(false), nil
	case !arguments[0].isPrimitive() || arguments[0].Int() < 0 || arguments[0].Int() > unicode.MaxRune:
		return value{}, errInexact
	case arguments[0].Int() <= 0xffff:
		argument = heldValue(text{uint16(arguments[0].Int())})
	default:
		argument = heldValue(text(utf16.AppendRune(nil, rune(arguments[0].Int()))))
	}
	texts, err := both(ev, receiver, argument, ev.textOf)
	if err != nil {
		return value{}, err
	}
	if result, exact := method(texts[0], texts[1]); exact {
		return result, nil
	}
	return value{}, errInexact
}

// changeCase answers for ASCII text, unless the JVM's language is one of those with a dotless i.
func (ev evaluator) changeCase(receiver value, toUpper bool) (value, error) {
	s, err := ev.textOf(receiver)
	if err != nil {
		return value{}, err
	}
	if !isASCII(s) || slices.ContainsFunc(s, func(unit uint16) bool { return unit|0x20 == 'i' }) && !ev.hasPlainCase() {
		return value{}, errInexact
	}
	change := unicode.ToLower
	if toUpper {
		change = unicode.ToUpper
	}
	changed := make(text, len(s))
	for i, unit := range s {
		changed[i] = uint16(change(rune(unit)))
	}
	return heldValue(changed), nil
}

func (ev evaluator) hasPlainCase() bool {
	ev = ev.dryRun()
	class, err := ev.Reader.JDKType("java.util.Locale")
	if err != nil || class.Field("defaultLocale") == nil {
		return false
	}
	v, err := ev.readStatic(variable{field: class.Field("defaultLocale")})
	for _, name := range []string{"baseLocale", "language"} {
		var field variable
		if err == nil {
			field, err = ev.fieldOf(v, name)
		}
		if err == nil {
			v, err = ev.read(field)
		}
	}
	if err != nil || !v.isString() {
		return false
	}
	language, err := ev.textOf(v)
	return err == nil && !slices.Contains([]string{"tr", "az"}, mirror.FromUnits(language))
}

func (ev evaluator) answerBuilder(key string, receiver value) (value, error) {
	switch key {
	case "length()":
		return ev.jdkField(receiver, "java.lang.AbstractStringBuilder", "count")
	case "toString()":
		content, err := ev.Reader.BuilderText(receiver.Object(), maxText)
		if content.Cut {
			err = errInexact
		}
		return stringValue(content.Value), err
	}
	return value{}, errInexact
}

func isASCII(s text) bool {
	return !slices.ContainsFunc(s, func(unit uint16) bool { return unit > unicode.MaxASCII })
}

func isNotBlank(unit uint16) bool { return (unit < '\t' || unit > '\r') && (unit < 0x1c || unit > ' ') }

func trim(s text) text {
	for len(s) > 0 && s[0] <= ' ' {
		s = s[1:]
	}
	for len(s) > 0 && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

func indexOf(s, part text, last bool) int {
	for i := range len(s) - len(part) + 1 {
		at := i
		if last {
			at = len(s) - len(part) - i
		}
		if slices.Equal(s[at:at+len(part)], part) {
			return at
		}
	}
	return -1
}

func hashOfText(s text) (hash int32) {
	for _, unit := range s {
		hash = 31*hash + int32(unit)
	}
	return hash
}

func compareTexts(s, t text) int {
	for i := range min(len(s), len(t)) {
		if s[i] != t[i] {
			return int(s[i]) - int(t[i])
		}
	}
	return len(s) - len(t)
}

// equalsIgnoreCase is exact up to Cyrillic, where the case of letters is the same in every JDK's Unicode.
func equalsIgnoreCase(s, t text) (value, bool) {
	const lastStable = 0x045f
	if len(s) != len(t) {
		return boolValue(false), true
	}
	for i := range s {
		switch {
		case s[i] == t[i]:
		case max(s[i], t[i]) > lastStable:
			return value{}, false
		case unicode.ToLower(unicode.ToUpper(rune(s[i]))) != unicode.ToLower(unicode.ToUpper(rune(t[i]))):
			return boolValue(false), true
		}
	}
	return boolValue(true), true
}
