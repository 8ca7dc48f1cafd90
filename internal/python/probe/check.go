package probe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on an expression. Python's own parser gives up at about this nesting.
const (
	maxExpression = 16 << 10
	maxBrackets   = 90
)

var (
	statementWords = strings.Fields("assert break class continue def del global import nonlocal pass raise return try while with")
	operatorWords  = strings.Fields("and or not in is if else for lambda await async")
	// specialNames include those of a watched field, so that the watch is what gets refused.
	specialNames = strings.Fields("$return $exception $old $new $object")
	// foreign are the spellings of other languages, with Python's.
	foreign = map[string]string{"&&": "and", "||": "or", "===": "==", "!==": "!=", "=>": "lambda", "?.": "a plain dot", "?": "x if test else y", "!": "not"}
	// symbols has each before those that it begins with.
	symbols = strings.Fields("=== !== ... && || => ?. == != <= >= := ** // << >> + - * / % @ & | ^ ~ < > = ! ? . , : ( ) [ ] { }")
)

// CheckExpression refuses text whose tokens cannot be a Python expression. The program's own parser has the last word, at Arm.
func CheckExpression(text string) error {
	switch {
	case len(text) > maxExpression:
		return fmt.Errorf("the expression has %d bytes; the limit is %d", len(text), maxExpression)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return errors.New("the expression is not text")
	}
	c := checker{rest: text}
	for c.skipBlanks(); c.rest != ""; c.skipBlanks() {
		column := utf8.RuneCountInString(text[:len(text)-len(c.rest)]) + 1
		if problem := c.token(); problem != "" {
			return fmt.Errorf("syntax error at column %d: %s", column, problem)
		}
	}
	switch {
	case c.last == "":
		return errors.New("the expression is empty")
	case len(c.closers) > 0:
		return fmt.Errorf("syntax error at the end: %q is missing", c.closers[len(c.closers)-1])
	case !c.afterOperand && c.last != ",":
		return fmt.Errorf("syntax error at the end: a value must follow %q", c.last)
	}
	return nil
}

type checker struct {
	rest         string
	last         string // the token before, and a quote for any string
	afterOperand bool
	inLambda     bool
	closers      []byte
}

func (c *checker) skipBlanks() {
	for {
		c.rest = strings.TrimLeftFunc(strings.TrimPrefix(c.rest, "\\\n"), unicode.IsSpace)
		if strings.HasPrefix(c.rest, "#") {
			_, c.rest, _ = strings.Cut(c.rest, "\n")
		} else if !strings.HasPrefix(c.rest, "\\\n") {
			return
		}
	}
}

// token takes one, and says what is wrong with it.
func (c *checker) token() (problem string) {
	word := c.rest[:len(c.rest)-len(strings.TrimLeftFunc(c.rest, inWord))]
	after := c.rest[len(word):]
	switch {
	case after != "" && isQuote(after[0]) && len(word) <= 2 && strings.Trim(strings.ToLower(word), "rbuft") == "":
		length := stringLength(after, strings.ContainsAny(word, "fFtT"))
		if length < 0 {
			return "the string is not closed"
		}
		c.rest = after[length:]
		return c.operand(`"`)
	case word == "":
		return c.symbol()
	}
	c.rest = after
	switch {
	case slices.Contains(statementWords, word):
		return fmt.Sprintf("%q begins a statement; give an expression", word)
	case strings.Contains(word, "$") && !slices.Contains(specialNames, word):
		return fmt.Sprintf("there is no %.40s; the names with $ are $return and $exception", word)
	case slices.Contains(operatorWords, word):
		c.last, c.afterOperand, c.inLambda = word, false, c.inLambda || word == "lambda"
		return ""
	case word[0] >= '0' && word[0] <= '9':
		c.rest = strings.TrimLeftFunc(strings.TrimPrefix(c.rest, "."), func(r rune) bool { return strings.ContainsRune("0123456789_jJ", r) })
		if len(c.rest) > 1 && c.rest[0]|' ' == 'e' && strings.ContainsRune("+-0123456789", rune(c.rest[1])) { // 1.5e3
			c.rest = strings.TrimLeftFunc(c.rest[2:], inWord)
		}
	}
	return c.operand(word)
}

func (c *checker) operand(token string) (problem string) {
	if c.afterOperand && (token != `"` || c.last != `"`) {
		return "an operator is missing before this"
	}
	c.last, c.afterOperand = token, true
	return ""
}

func (c *checker) symbol() (problem string) {
	at := slices.IndexFunc(symbols, func(s string) bool { return strings.HasPrefix(c.rest, s) })
	if at < 0 {
		return fmt.Sprintf("%.1q cannot stand in an expression", c.rest)
	}
	symbol := symbols[at]
	c.rest = c.rest[len(symbol):]
	closes := strings.ContainsAny(symbol, ")]}")
	switch {
	case foreign[symbol] != "":
		return fmt.Sprintf("Python has no %q; use %s", symbol, foreign[symbol])
	case symbol == "...":
		return c.operand(symbol)
	case symbol == "=" && len(c.closers) == 0 && !c.inLambda:
		return `"=" assigns; compare with "=="`
	case strings.ContainsAny(symbol, "([{"):
		if c.closers = append(c.closers, ")]}"[strings.Index("([{", symbol)]); len(c.closers) > maxBrackets {
			return fmt.Sprintf("the expression is nested more than %d deep", maxBrackets)
		}
	case closes && (len(c.closers) == 0 || c.closers[len(c.closers)-1] != symbol[0]):
		return fmt.Sprintf("%q closes nothing", symbol)
	case closes && !c.afterOperand && !slices.Contains([]string{"(", "[", "{", ",", ":"}, c.last):
		return fmt.Sprintf("a value must follow %q", c.last)
	case closes:
		c.closers = c.closers[:len(c.closers)-1]
	case !c.afterOperand && !c.mayLead(symbol):
		return fmt.Sprintf("a value must come before %q", symbol)
	}
	c.last, c.afterOperand = symbol, closes
	return ""
}

// mayLead reports whether a symbol can stand where a value is due.
func (c *checker) mayLead(symbol string) bool {
	switch symbol {
	case "+", "-", "~", "*", "**", ":":
		return true
	case ".":
		return c.rest != "" && c.rest[0] >= '0' && c.rest[0] <= '9'
	}
	return symbol == "," && c.last == ":" || c.inLambda && (symbol == "," || symbol == "/")
}

func inWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// stringLength measures the string at the start of text, or returns -1. Since Python 3.12 the fields of a formatted one
// may hold strings with the same quote.
func stringLength(text string, formatted bool) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	fields := 0
	for i := len(quote); i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !strings.HasPrefix(text[i:], `\{`):
			i++
		case fields > 0 && isQuote(c):
			inner := stringLength(text[i:], false)
			if inner < 0 && c == quote[0] {
				return -1
			}
			i += max(0, inner-1) // a lone quote of the other kind is a format's fill
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case c == '\n' && len(quote) == 1 && fields == 0:
			return -1
		case !formatted:
		case fields == 0 && strings.HasPrefix(text[i:], "{{"):
			i++
		case c == '{':
			fields++
		case c == '}':
			fields = max(0, fields-1)
		}
	}
	return -1
}
