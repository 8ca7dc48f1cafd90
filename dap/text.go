package dap

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/google/go-dap"

	spelled "github.com/tandem-debug/tandem/internal/printable"
	"github.com/tandem-debug/tandem/internal/target"
)

// say prints one line of Tandem's own on the editor's console.
func (c *connection) say(format string, args ...any) {
	c.out.event("output", dap.OutputEventBody{Category: "console", Output: printable(fmt.Sprintf(format, args...)) + "\n"})
}

func printable(text string) string { return spelled.Line(text) }

func printableLines(text string) string { return spelled.Lines(text) }

// programText is the program's own output as this editor may get it. One that runs in a terminal could pass it on as it is.
func (c *connection) programText(text string) string {
	if c.dialect.Load().readsEscapes {
		return text
	}
	return printableLines(text)
}

// clip cuts text to about maxBytes, and says how much was left out.
func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	for maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return fmt.Sprintf("%s… (%d more characters)", text[:maxBytes], utf8.RuneCountInString(text[maxBytes:]))
}

func counted(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, several)
}

// lastWord returns what follows the last dot, such as a class's simple name.
func lastWord(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

func methodName(class, method string) string {
	return printable(strings.TrimPrefix(lastWord(class)+"."+method, "."))
}

func describeLocation(at target.Location) string {
	if at.Source == "" || at.Line < 1 {
		return methodName(at.Class, at.Method)
	}
	return fmt.Sprintf("%s:%d", printable(at.SourceFile()), at.Line)
}
