package eval

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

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
	case "concat(Ljava/lang/String;)":
		if arguments[0].isString() {
			return ev.join([]value{receiver, arguments[0]}, "", "", "")
		}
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
	begin, end := int(arguments[0].Int()), maxText+1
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
	return ev.newText(changed)
}

func (ev evaluator) hasPlainCase() bool {
	language := ev.staticPath("java.util.Locale", "defaultLocale", "baseLocale", "language")
	if !language.isString() { // a recent JDK starts without Locale, which will take the language from here
		language = ev.staticPath("jdk.internal.util.StaticProperty", "USER_LANGUAGE")
	}
	if !language.isString() {
		return false
	}
	code, err := ev.textOf(language)
	return err == nil && !slices.Contains([]string{"tr", "az"}, mirror.FromUnits(code))
}

// staticPath follows fields from a static one of the JDK, and gives the zero value if they lead nowhere.
func (ev evaluator) staticPath(className, first string, rest ...string) value {
	ev = ev.dryRun()
	class, err := ev.Reader.JDKType(className)
	if err != nil || class.Field(first) == nil {
		return value{}
	}
	v, err := ev.read(variable{field: class.Field(first)})
	for i := 0; err == nil && i < len(rest); i++ {
		var field variable
		if field, err = ev.fieldOf(v, rest[i]); err == nil {
			v, err = ev.read(field)
		}
	}
	if err != nil {
		return value{}
	}
	return v
}

func (ev evaluator) answerBuilder(key string, receiver value) (value, error) {
	switch key {
	case "length()":
		return ev.jdkField(receiver, "java.lang.AbstractStringBuilder", "count")
	case "toString()":
		content, err := ev.Reader.BuilderText(receiver.Object(), maxText)
		if err != nil || content.Cut {
			return value{}, inexactUnless(err)
		}
		return ev.newText(mirror.Units(content.Value))
	}
	return value{}, errInexact
}
