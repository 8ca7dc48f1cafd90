package syntax

import (
	"slices"
	"strings"
)

// precedence is 0 for what is not a binary operator.
func precedence(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", "<=", ">", ">=", "instanceof":
		return 7
	case "<<", ">>", ">>>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

// operator returns the next operator and its number of tokens, joining the pieces of >=, >>, >>>= and the like.
func (p *parser) operator() (op string, tokens int) {
	op, tokens = p.peek(0).text, 1
	for op == ">" || op == ">>" || op == ">>>" {
		t := p.peek(tokens)
		continues := t.text == "=" || t.text == ">" && op != ">>>"
		if !continues || t.Start != p.peek(tokens-1).End {
			break
		}
		op, tokens = op+t.text, tokens+1
	}
	return op, tokens
}

func (p *parser) expression() Expr {
	defer p.descend()()
	e := p.conditional()
	op, tokens := p.operator()
	combining, assigns := strings.CutSuffix(op, "=")
	if !assigns || precedence(op) > 0 {
		return e
	}
	target := p.variable(e, op)
	p.at += tokens
	value := p.expression()
	return &Assign{p.from(e.Range().Start), combining, target, value}
}

// variable returns what op is to change.
func (p *parser) variable(e Expr, op string) Expr {
	target := Unparen(e)
	switch target.(type) {
	case *Name, *Field, *Index:
	default:
		hint := ""
		if op == "=" {
			hint = "; to compare, write `==`"
		}
		fail(e.Range().Start, "expected a variable, field or array element for `%s` to change, found %s%s",
			op, quote(e.Text(p.source)), hint)
	}
	return target
}

func (p *parser) conditional() Expr {
	if p.atLambda() {
		return p.lambda()
	}
	cond := p.binary(1)
	if !p.accept("?") {
		return cond
	}
	then := p.expression()
	p.expect(":")
	defer p.descend()()
	otherwise := p.conditional()
	return &Conditional{p.from(cond.Range().Start), cond, then, otherwise}
}

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(lowest int) Expr {
	x := p.unary()
	for {
		op, tokens := p.operator()
		if precedence(op) < lowest {
			return x
		}
		p.at += tokens
		if op == "instanceof" {
			x = p.instanceOf(x)
			continue
		}
		y := p.binary(precedence(op) + 1)
		x = &Binary{p.from(x.Range().Start), op, x, y}
	}
}

func (p *parser) instanceOf(x Expr) Expr {
	final := p.accept("final")
	e := &InstanceOf{X: x, Type: p.referenceType()}
	if p.is("(") {
		fail(e.Type.Span.Start, "record patterns are not supported; bind the record, as in `x instanceof Point p && p.x() > 0`")
	}
	if final || p.peek(0).kind == nameToken {
		e.Binding = p.name("the name of a pattern variable")
	}
	e.Span = p.from(x.Range().Start)
	// A type is no operand, so nothing that binds tighter can follow.
	if op, _ := p.operator(); precedence(op) > precedence("instanceof") {
		fail(p.peek(0).Start, "`%s` cannot follow a type; put the instanceof test in parentheses", op)
	}
	return e
}

func (p *parser) unary() Expr {
	t := p.peek(0)
	switch t.text {
	case "+", "-", "~", "!":
		p.next()
		if t.text == "-" && p.peek(0).needsMinus {
			lowest := p.next().literal
			lowest.Start = t.Start
			return lowest
		}
		x := p.operand()
		return &Unary{p.from(t.Start), t.text, x}
	case "++", "--":
		p.next()
		x := p.variable(p.operand(), t.text)
		return &IncDec{p.from(t.Start), t.text, x, false}
	case "(":
		if cast := new(Cast); p.attempt(func() bool { return p.castPrefix(cast) }) {
			if p.atLambda() {
				cast.X = p.lambda()
			} else {
				cast.X = p.operand()
			}
			cast.Span = p.from(t.Start)
			return cast
		}
	}
	x := p.selectors(p.primary())
	for p.is("++") || p.is("--") {
		op := p.next().text
		x = &IncDec{p.from(t.Start), op, p.variable(x, op), true}
	}
	return x
}

func (p *parser) operand() Expr {
	defer p.descend()()
	return p.unary()
}

// castPrefix reads a type in parentheses and reports whether it is a cast. As in JLS 15.16, a cast to a reference
// type cannot be followed by + or -, so (a) - b is a subtraction and (int) - b a cast.
func (p *parser) castPrefix(cast *Cast) bool {
	p.expect("(")
	cast.Type = p.anyType()
	for !cast.Type.IsPrimitive() && p.accept("&") {
		cast.Bounds = append(cast.Bounds, p.referenceType())
	}
	if !p.accept(")") {
		return false
	}
	t := p.peek(0)
	switch t.kind {
	case nameToken, literalToken:
		return true
	case keywordToken:
		return t.text != "instanceof"
	default:
		return cast.Type.IsPrimitive() || slices.Contains([]string{"(", "!", "~"}, t.text)
	}
}
