package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is the first fault in an expression.
type Error struct {
	Offset       int // in bytes
	Line, Column int // from 1; the column counts characters
	Message      string
}

func (e *Error) Error() string {
	if e.Line > 1 {
		return fmt.Sprintf("syntax error at line %d, column %d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("syntax error at column %d: %s", e.Column, e.Message)
}

func (e *Error) locate(source string) {
	before := source[:e.Offset]
	e.Line = 1 + strings.Count(before, "\n")
	e.Column = 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}

// fail unwinds to the nearest catch.
func fail(offset int, format string, args ...any) {
	panic(&Error{Offset: offset, Message: fmt.Sprintf(format, args...)})
}

func catch(parse func()) (err *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if err, ours = cause.(*Error); !ours {
				panic(cause)
			}
		}
	}()
	parse()
	return nil
}

// maxQuoted bounds the characters of source that a message repeats.
const maxQuoted = 40

// quote makes a piece of source fit in a message of one line.
func quote(text string) string {
	runes := []rune(text)
	if len(runes) > maxQuoted {
		text = string(runes[:maxQuoted]) + "…"
	}
	return "`" + strings.Map(func(r rune) rune { return max(r, ' ') }, text) + "`"
}
