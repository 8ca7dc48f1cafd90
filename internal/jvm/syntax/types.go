package syntax

func (p *parser) anyType() Type {
	t := p.elementType()
	t.Dims = p.dims()
	t.Span = p.from(t.Span.Start)
	return t
}

func (p *parser) referenceType() Type {
	t := p.anyType()
	if t.IsPrimitive() {
		fail(t.Span.Start, "expected a class or array type, found the primitive type `%s`", t.Name)
	}
	return t
}

// elementType reads a type up to its brackets. It leaves a diamond, and the dot of .class, unread.
func (p *parser) elementType() Type {
	start := p.peek(0).Start
	if isPrimitive(p.peek(0).text) {
		t := p.next()
		return Type{Span: t.Span, Name: t.text}
	}
	name := []byte(p.name("a type"))
	for {
		if p.is("<") && p.peek(1).text != ">" {
			p.typeArguments()
		}
		if !p.is(".") || p.peek(1).kind != nameToken {
			return Type{Span: p.from(start), Name: string(name)}
		}
		p.next()
		name = append(append(name, '.'), p.next().text...)
	}
}

func (p *parser) dims() int {
	dims := 0
	for ; p.is("[") && p.peek(1).text == "]"; dims++ {
		p.at += 2
	}
	return dims
}

func (p *parser) typeArguments() {
	defer p.descend()()
	p.expect("<")
	if p.is(">") {
		p.expected("a type", "")
	}
	p.list(">", func() {
		if !p.accept("?") || p.accept("extends") || p.accept("super") {
			p.referenceType()
		}
	})
}

// optionalTypeArguments reports whether there were any.
func (p *parser) optionalTypeArguments() bool {
	present := p.is("<")
	if present {
		p.typeArguments()
	}
	return present
}

// list reads items that are separated by commas, and the closing symbol.
func (p *parser) list(closing string, item func()) {
	for first := true; !p.accept(closing); first = false {
		if !first && !p.accept(",") {
			p.expected("`,` or "+quote(closing), "")
		}
		item()
	}
}
