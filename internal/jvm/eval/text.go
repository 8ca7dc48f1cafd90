package eval

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// Sizes of text, in UTF-16 units.
const (
	shortText = 16 << 10 // is read without knowing its length first
	maxText   = 1 << 20  // bounds a string that an expression reads whole or makes
	allText   = 32 << 20 // bounds those of one evaluation together
)

var (
	errLongText = fmt.Errorf("a string of more than %d characters is too long to compute with; take a substring of it first", maxText)
	errMuchText = fmt.Errorf("this reads or makes more than %d characters, which is the limit for one expression", allText)
)

// spendText counts text against the evaluation's limits.
func (ev evaluator) spendText(units int) error {
	if units > maxText {
		return errLongText
	}
	if ev.textSpent += units; ev.textSpent > allText {
		return errMuchText
	}
	return nil
}

func (ev evaluator) newText(units text) (value, error) {
	return heldValue(units), ev.spendText(len(units))
}

// startOf returns at least the first n units of a string, or all if it is shorter, and its whole length.
func (ev evaluator) startOf(v value, n int) (text, int, error) {
	if units, isHeld := v.held.(text); isHeld {
		return units, len(units), nil
	}
	// One unit more, since the reader does not part a surrogate pair.
	start, err := ev.Reader.Text(v.Object(), min(max(n, 0), shortText)+1)
	if n = min(max(n, 0), start.Length); err == nil {
		err = ev.spendText(n)
	}
	if err == nil && n > shortText {
		start, err = ev.Reader.Text(v.Object(), n+1)
	}
	return mirror.Units(start.Value), start.Length, err
}

// textOf reads a string whole, once, however many elements of a stream are compared with it.
func (ev evaluator) textOf(v value) (text, error) {
	if units, isHeld := v.held.(text); isHeld {
		return units, nil
	}
	known := remember(&ev.texts, v.Object(), func() *mirror.Cell[text] { return new(mirror.Cell[text]) })
	return known.Load(ev.Reader, func() (text, error) {
		units, _, err := ev.startOf(v, maxText+1)
		return units, err
	})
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

// indexOf uses the library's search, which is not quadratic. Each unit becomes three bytes of which only the first
// has its high bit set, so a match cannot start inside a unit.
func indexOf(s, part text, last bool) int {
	spread := func(units text) []byte {
		spread := make([]byte, 0, 3*len(units))
		for _, unit := range units {
			spread = append(spread, 0x80|byte(unit>>14), byte(unit>>7)&0x7f, byte(unit)&0x7f)
		}
		return spread
	}
	search := bytes.Index
	if last {
		search = bytes.LastIndex
	}
	if at := search(spread(s), spread(part)); at >= 0 {
		return at / 3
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
