package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// lineKind is the most that a line holds.
type lineKind uint8

const (
	blank lineKind = iota
	comment
	code
	// header is an annotation or the start of a type, which is where compilers and Lombok put what they generate.
	header
)

// Text is the shape of a Java or Kotlin file: enough to tell whether a class was compiled from it.
type Text struct {
	// Inlines says that the file may have functions that the compiler copies into their callers.
	Inlines bool

	kotlin   bool
	lines    []lineKind // from 1
	outlined bool
	extents  []extent
	renamed  []string // what @JvmName calls some methods
}

// Method is what a class records of one method.
type Method struct {
	// Name is empty where the source need not spell it, as for a lambda or a constructor.
	Name  string
	Lines []int
}

// Read reads a Java or Kotlin file.
func Read(path string) (*Text, error) {
	if filepath.Ext(path) != ".java" && !IsKotlin(path) {
		return nil, fmt.Errorf("%s is neither Java nor Kotlin", path)
	}
	data, err := readWhole(path)
	if err != nil {
		return nil, err
	}
	return parse(decode(path, data), IsKotlin(path)), nil
}

func parse(content string, kotlin bool) *Text {
	t := &Text{kotlin: kotlin}
	tokens := t.tokenize(content)
	if !hidesPunctuation(tokens) {
		t.outline(tokens)
	}
	for i, token := range tokens {
		t.Inlines = t.Inlines || kotlin && token.text == "inline"
		startsLine := i == 0 || tokens[i-1].line < token.line
		if !kotlin && startsLine && token.text == "import" && t.lines[token.line] == code {
			t.lines[token.line] = comment
		}
		if i >= 2 && tokens[i-2].text == "JvmName" {
			t.renamed = append(t.renamed, strings.Trim(token.text, `"`))
		}
	}
	return t
}

// Mismatch says how the methods contradict the text, or returns "". It goes by where code is and not by what it
// does, so it misses an edit that moves no line. It would rather miss than accuse a true source.
func (t *Text) Mismatch(methods []Method) string {
	for _, method := range methods {
		if problem := t.misplaced(method); problem != "" {
			return problem
		}
	}
	for _, method := range methods {
		for _, line := range method.Lines {
			if problem := t.withoutCode(line); problem != "" {
				return problem
			}
		}
	}
	return ""
}

func (t *Text) withoutCode(line int) string {
	switch {
	case line <= 1: // where generated code without a position ends up
	case t.kotlin && line == len(t.lines): // kotlinc counts a line after the last line break
	case line >= len(t.lines):
		return fmt.Sprintf("the class has code at line %d, and the file ends at line %d", line, len(t.lines)-1)
	case t.lines[line] == blank, t.lines[line] == comment && !t.kotlin: // to kotlinc a declaration can start with its comment
		return fmt.Sprintf("the class has code at line %d, where the file has none", line)
	}
	return ""
}

// misplaced accepts a method that lies in a declaration of its name, and one that lies in no method at all,
// as generated ones do.
func (t *Text) misplaced(method Method) string {
	if !t.outlined || method.Name == "" || slices.Contains(t.renamed, method.Name) {
		return ""
	}
	if strings.ContainsFunc(method.Name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return "" // a name beyond ASCII depends on the file's encoding
	}
	lines := slices.DeleteFunc(slices.Clone(method.Lines), func(line int) bool {
		return line <= 1 || line >= len(t.lines) || t.lines[line] != code
	})
	declared := 0
	for _, e := range t.extents {
		if e.name != method.Name {
			continue
		}
		if !slices.ContainsFunc(lines, func(line int) bool { return !e.holds(line) }) {
			return ""
		}
		if declared == 0 || distance(e.first, lines[0]) < distance(declared, lines[0]) {
			declared = e.first
		}
	}
	switch {
	case declared == 0 && t.kotlin: // accessors and mangling give names that the source lacks
	case !slices.ContainsFunc(lines, t.inMethod):
	case declared == 0:
		return fmt.Sprintf("the class has %s() at line %d, and the file has no such method", method.Name, slices.Min(method.Lines))
	default:
		return fmt.Sprintf("the class has the code of %s() at lines %d to %d, and the file declares it at line %d",
			method.Name, slices.Min(method.Lines), slices.Max(method.Lines), declared)
	}
	return ""
}

func distance(a, b int) int { return max(a-b, b-a) }

// inMethod reports whether the innermost declaration around a line is a method. Extents are in the order of their starts.
func (t *Text) inMethod(line int) bool {
	for _, e := range slices.Backward(t.extents) {
		if e.holds(line) {
			return e.name != ""
		}
	}
	return false
}
