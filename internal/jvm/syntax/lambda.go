package syntax

import "slices"

func (p *parser) atLambda() bool {
	if !p.is("(") {
		return p.peek(0).kind == nameToken && p.peek(1).text == "->"
	}
	// Parameters hold no parentheses, so the next one decides.
	for i := 1; p.peek(i).kind != endToken && p.peek(i).text != "("; i++ {
		if p.peek(i).text == ")" {
			return p.peek(i+1).text == "->"
		}
	}
	return false
}

func (p *parser) lambda() Expr {
	start := p.peek(0).Start
	e := new(Lambda)
	if p.accept("(") {
		p.list(")", func() {
			name := p.parameter()
			if name != "_" && slices.Contains(e.Params, name) {
				fail(p.peek(-1).Start, "the lambda already has a parameter %s", quote(name))
			}
			e.Params = append(e.Params, name)
		})
	} else {
		e.Params = []string{p.next().text}
	}
	p.expect("->")
	if p.is("{") {
		e.Body = p.returnBlock()
	} else {
		e.Body = p.expression()
	}
	e.Span = p.from(start)
	return e
}

func (p *parser) parameter() string {
	if after := p.peek(1).text; after != "," && after != ")" {
		p.accept("final")
		p.anyType()
		p.accept("...")
	}
	name := p.name("the name of a parameter")
	p.dims()
	return name
}

func (p *parser) returnBlock() Expr {
	start := p.next().Start
	if !p.accept("return") || p.is(";") {
		fail(start, "statement lambdas are not supported; write `x -> expression` or `x -> { return expression; }`")
	}
	body := p.expression()
	p.expect(";")
	p.expect("}")
	return body
}
