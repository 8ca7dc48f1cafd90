package syntax

func (p *parser) primary() Expr {
	t := p.peek(0)
	switch {
	case t.kind == literalToken:
		if t.needsMinus {
			failTooLarge(t.Start, quote(t.Text(p.source)), t.literal.Kind)
		}
		return p.next().literal
	case t.kind == nameToken:
		return p.named()
	case isPrimitive(t.text):
		return p.afterType(p.anyType())
	case p.accept("void"):
		return p.afterType(Type{Span: t.Span, Name: "void"})
	case p.accept("("):
		x := p.expression()
		p.expect(")")
		return &Paren{p.from(t.Start), x}
	case p.accept("this"):
		return &This{Span: t.Span}
	case p.accept("super"):
		return p.super(t.Start, nil)
	case p.accept("new"):
		return p.creation(t.Start, nil)
	case p.is("switch"):
		fail(t.Start, "switch expressions are not supported; use `condition ? a : b`")
	case isStatementKeyword(t.text):
		fail(t.Start, "`%s` statements are not supported; give only an expression", t.text)
	case p.is("{"), p.is("["):
		p.expected("an expression", "an array is written as in `new int[]{1, 2}`")
	}
	if p.at == 0 {
		p.expected("an expression", "")
	}
	p.expected("an expression after "+quote(p.peek(-1).Text(p.source)), "")
	return nil
}

// named reads what starts with an identifier.
func (p *parser) named() Expr {
	var t Type
	if p.attempt(func() bool {
		t = p.anyType()
		generic := p.peek(-1).text == ">"
		return t.Dims > 0 || generic && (p.is("::") || p.is(".") && p.peek(1).text == "class")
	}) {
		if t.Dims == 0 && p.is(".") {
			fail(t.Span.Start, "a class literal has no type arguments; write %s", quote(t.Name+".class"))
		}
		return p.afterType(t)
	}
	name := p.next()
	if p.is("(") {
		return p.call(name.Start, nil, name)
	}
	return &Name{name.Span, name.text}
}

// afterType reads the class literal or method reference that a type must be the start of.
func (p *parser) afterType(t Type) Expr {
	switch {
	case p.is("::") && !t.IsPrimitive() && t.Name != "void":
		return p.methodRef(t.Span.Start, nil, &t)
	case p.accept("."):
		p.expect("class")
	case p.peek(0).kind == nameToken:
		fail(t.Span.Start, noDeclarations)
	case t.Dims > 0:
		fail(p.peek(-1).Start, "expected an index between the brackets, or `.class` or `::` after an array type")
	default:
		p.expected("`.class` after "+quote(t.Name), "a cast is written as in `(int) x`")
	}
	return &ClassLiteral{p.from(t.Span.Start), t}
}

func (p *parser) super(start int, qualifier *Type) Expr {
	if !p.is(".") && !p.is("::") {
		p.expected("`.` and a member after `super`", "")
	}
	return &Super{p.from(start), qualifier}
}

// selectors reads the members, indexes and method references that follow x.
func (p *parser) selectors(x Expr) Expr {
	start := x.Range().Start
	for {
		t := p.peek(0)
		switch {
		case p.accept("."):
			x = p.member(x)
		case p.accept("["):
			index := p.expression()
			p.expect("]")
			x = &Index{p.from(start), x, index, p.from(t.Start)}
		case p.is("::"):
			x = p.methodRef(start, x, nil)
		default:
			return x
		}
	}
}

// member reads what follows "x.".
func (p *parser) member(x Expr) Expr {
	start := x.Range().Start
	switch {
	case p.accept("class"):
		return &ClassLiteral{p.from(start), *p.asType(x, "`.class`; for the class of a value, call getClass()")}
	case p.accept("this"):
		return &This{p.from(start), p.asType(x, "`.this`")}
	case p.accept("super"):
		return p.super(start, p.asType(x, "`.super`"))
	case p.is("new"):
		if _, isSuper := x.(*Super); !isSuper {
			p.next()
			return p.creation(start, x)
		}
	}
	generic := p.optionalTypeArguments()
	name := p.peek(0)
	if name.kind != nameToken && name.kind != keywordToken || name.text == "instanceof" || name.text == "new" {
		hint := ""
		if name.kind == endToken {
			hint = "finish the path or remove the last dot"
		}
		p.expected("a field or method name after `.`", hint)
	}
	p.next()
	if generic || p.is("(") {
		return p.call(start, x, name)
	}
	return &Field{p.from(start), x, name.text, name.Span}
}

// asType takes x, which was read as an expression, for the class name that it must be.
func (p *parser) asType(x Expr, before string) *Type {
	checkHeight(x, 1)
	name, ok := DottedName(x)
	if !ok {
		fail(x.Range().Start, "expected a class name, found %s, before %s", quote(x.Text(p.source)), before)
	}
	return &Type{Span: x.Range(), Name: name}
}

func (p *parser) call(start int, x Expr, name token) Expr {
	args := p.arguments()
	return &Call{p.from(start), x, name.text, args, p.from(name.Start)}
}

func (p *parser) arguments() []Expr {
	var args []Expr
	p.expect("(")
	p.list(")", func() { args = append(args, p.expression()) })
	return args
}

func (p *parser) methodRef(start int, x Expr, t *Type) Expr {
	p.expect("::")
	p.optionalTypeArguments()
	name := "new"
	if !p.accept("new") {
		name = p.name("a method name or `new` after `::`")
	} else if t == nil {
		x, t = nil, p.asType(x, "`::new`")
	}
	return &MethodRef{p.from(start), x, t, name}
}

// creation reads what follows "new".
func (p *parser) creation(start int, outer Expr) Expr {
	p.optionalTypeArguments()
	t := p.elementType()
	switch {
	case p.is("[") && outer == nil:
		return p.arrayCreation(start, t)
	case t.IsPrimitive():
		p.expected("`[` after "+quote("new "+t.Name), "")
	case p.accept("<"):
		p.expect(">")
	}
	args := p.arguments()
	if p.is("{") {
		fail(p.peek(0).Start, "anonymous classes are not supported: they need a compiler")
	}
	return &New{p.from(start), outer, t, args}
}

func (p *parser) arrayCreation(start int, t Type) Expr {
	var lengths []Expr
	for p.peek(1).text != "]" && p.accept("[") {
		lengths = append(lengths, p.expression())
		p.expect("]")
	}
	t.Dims = len(lengths) + p.dims()
	t.Span = p.from(t.Span.Start)
	switch {
	case lengths == nil && !p.is("{"):
		p.expected("`{`", "a new array needs a length or elements, as in `new int[2]` or `new int[]{1, 2}`")
	case lengths == nil:
		return p.initialiser(start, t)
	case p.is("{"):
		fail(p.peek(0).Start, "a new array has either a length or elements, not both; leave the brackets empty")
	case p.is("["):
		fail(p.peek(0).Start, "the length of a dimension cannot follow empty brackets")
	}
	return &NewArray{Span: p.from(start), Type: t, Lengths: lengths}
}

func (p *parser) initialiser(start int, t Type) Expr {
	e := &NewArray{Type: t}
	p.expect("{")
	if p.peek(1).text == "}" {
		p.accept(",") // {,} is an empty array
	}
	for !p.accept("}") {
		e.Elements = append(e.Elements, p.element(Type{t.Span, t.Name, t.Dims - 1}))
		if !p.accept(",") && !p.is("}") {
			p.expected("`,` or `}`", "")
		}
	}
	e.Span = p.from(start)
	return e
}

func (p *parser) element(t Type) Expr {
	if !p.is("{") {
		return p.expression()
	}
	if t.Dims == 0 {
		p.expected("an element of type "+quote(t.Name), "braces inside braces need one more `[]` on the type")
	}
	defer p.descend()()
	return p.initialiser(p.peek(0).Start, t)
}
