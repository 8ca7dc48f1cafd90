package syntax

import "fmt"

const (
	// MaxLength is the length in bytes of the longest text that Parse takes.
	MaxLength = 16 << 10
	// MaxDepth is the height of the tallest tree that Parse returns, so callers may recurse freely.
	// Each link of a chain such as a+b+c or a.b.c is a level.
	MaxDepth = 200
)

// Parse parses one expression, which may end with a semicolon. Its error is an *Error.
func Parse(text string) (Expr, error) {
	var e Expr
	err := catch(func() {
		if len(text) > MaxLength {
			fail(0, "the expression has %d bytes and the limit is %d; split it into shorter ones", len(text), MaxLength)
		}
		p := &parser{source: text, tokens: tokenize(text)}
		e = p.expression()
		p.finish(e)
		checkHeight(e, 1)
	})
	if err != nil {
		err.locate(text)
		return nil, err
	}
	return e, nil
}

// parser descends recursively. It backtracks only over types, which hold no expressions, so no expression is read twice.
type parser struct {
	source string
	tokens []token
	at     int
	depth  int
}

func (p *parser) finish(e Expr) {
	if p.accept(";") && p.peek(0).kind != endToken {
		p.expected("the end after `;`", "give one expression at a time")
	}
	if p.peek(0).kind == endToken {
		return
	}
	if _, named := DottedName(e); named && p.peek(0).kind == nameToken && p.peek(1).text == "=" {
		fail(e.Range().Start, noDeclarations)
	}
	p.expected("an operator or the end of the expression", "")
}

const noDeclarations = "variable declarations are not supported; give only the expression"

func checkHeight(e Expr, depth int) {
	if depth > MaxDepth {
		failTooDeep(e.Range().Start)
	}
	for _, child := range children(e) {
		checkHeight(child, depth+1)
	}
}

func failTooDeep(offset int) {
	fail(offset, "the expression is nested or chained more than %d levels deep; split it into simpler ones", MaxDepth)
}

// descend counts a level of recursion until the returned function is called.
func (p *parser) descend() (ascend func()) {
	if p.depth == MaxDepth {
		failTooDeep(p.peek(0).Start)
	}
	p.depth++
	return func() { p.depth-- }
}

// attempt runs parse, and puts its tokens back if it fails or returns false.
func (p *parser) attempt(parse func() bool) (matched bool) {
	start := p.at
	if err := catch(func() { matched = parse() }); err != nil || !matched {
		p.at = start
	}
	return matched
}

func (p *parser) peek(ahead int) token { return p.tokens[min(p.at+ahead, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek(0)
	p.at++
	return t
}

// is reports whether the given keyword or symbol comes next.
func (p *parser) is(text string) bool { return p.peek(0).text == text }

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.at++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(quote(text), "")
	}
}

func (p *parser) name(what string) string {
	if p.peek(0).kind != nameToken {
		p.expected(what, "")
	}
	return p.next().text
}

// from returns the span from the given offset to the end of the last token read.
func (p *parser) from(start int) Span { return Span{start, p.peek(-1).End} }

// expected fails at the next token. With no hint given, it looks for a habit from another language.
func (p *parser) expected(what, hint string) {
	t := p.peek(0)
	found := "the end of the expression"
	if t.kind != endToken {
		found = quote(t.Text(p.source))
	}
	if hint == "" && p.at > 0 {
		hint = foreignHabit(p.peek(-1).text, t.text)
	}
	if hint != "" {
		hint = "; " + hint
	}
	fail(t.Start, "expected %s, found %s%s", what, found, hint)
}

func foreignHabit(previous, found string) string {
	switch previous + " " + found {
	case "? .":
		return "Java has no `?.`: write `a == null ? null : a.b`"
	case "? :", "? ?":
		return fmt.Sprintf("Java has no `%s%s`: write `a != null ? a : b`", previous, found)
	case "== =", "!= =":
		return fmt.Sprintf("Java writes `%s`", previous)
	case "= >":
		return "write `->` for a lambda and `>=` to compare"
	case "* *":
		return "Java has no `**`: use Math.pow"
	}
	switch {
	case found == "and", found == "or", previous == "not":
		return "Java writes and, or and not as `&&`, `||` and `!`"
	case found == "is":
		return "use `==` or `instanceof`"
	}
	return ""
}
