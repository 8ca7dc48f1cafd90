package script

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// staticBlock is the Name of a class's static block.
const staticBlock = "<static>"

type class struct {
	// Span is that of its braces.
	Span
	name     string
	privates []string
}

// definition is a function or a class.
type definition struct {
	Span
	function *Function
	class    *class
}

// christen names a function or class without a name after what it is given to, if it is the whole of the value.
func (p *parser) christen(value Span, name token) {
	switch last := p.anonymous; {
	case last.Span != value || value.Start < name.End:
	case last.function != nil:
		last.function.Name, last.function.NameAt = p.keyName(name), name.Start
	case last.class != nil:
		last.class.name = p.keyName(name)
	}
}

func (p *parser) keyName(key token) string {
	if key.kind == js.StringToken {
		return p.text[key.Start+1 : key.End-1]
	}
	return p.Slice(key.Span)
}

// inFunction reads a function's parameters, which start at an offset, and its body.
func (p *parser) inFunction(f *Function, params int, read func()) {
	outer := p.surroundings
	p.function, f.class = f, p.class
	p.Functions = append(p.Functions, f)
	p.scoped(params, func() {
		p.hoisting, f.scope = p.block, p.block
		read()
	})
	if p.err == nil {
		head := strings.Replace(p.text[params:f.Body.Start], "=>", "", 1)
		f.plain = !strings.ContainsAny(head, "={[.")
	}
	p.surroundings = outer
	if f.Span = p.since(f.Start); f.Name == "" {
		p.anonymous, p.nameless = definition{Span: f.Span, function: f}, f.Span
	}
}

func (p *parser) parametersAndBody(f *Function) {
	p.inFunction(f, p.next.Start, func() {
		mark := len(p.targets)
		f.Params = p.list()
		p.forgetValues(f.Start)
		p.declareTargets(mark, Parameter)
		p.functionBody(f)
	})
}

func (p *parser) functionBody(f *Function) {
	start := p.next.Start
	p.expect(js.OpenBraceToken)
	f.Entry = p.statements(true)
	p.expect(js.CloseBraceToken)
	f.Body = p.since(start)
}

func (p *parser) atFunction() bool {
	return p.at(js.FunctionToken) || p.at(js.AsyncToken) && p.peek().kind == js.FunctionToken && !p.peek().newline
}

// named reads a function or class whose name is declared: around it for a declaration, and else inside it alone.
func (p *parser) named(kind Binding, start int, read func()) {
	if kind == OwnName {
		p.scoped(start, read)
	} else {
		read()
	}
}

func (p *parser) functionLiteral(kind Binding) {
	f := &Function{Span: p.next.Span}
	f.Async = p.take(js.AsyncToken)
	p.advance()
	f.Generator = p.take(js.MulToken)
	p.named(kind, f.Start, func() {
		if isName(p.next.kind) {
			f.Name, f.NameAt = p.word(), p.next.Start
			p.pattern(kind)
		}
		p.parametersAndBody(f)
	})
}

// arrow reads one from its "=>" on. The targets from mark on are its parameters.
func (p *parser) arrow(first token, params []string, mark int, in inOperator) {
	f := &Function{Span: first.Span, Params: params, Arrow: true, Async: first.kind == js.AsyncToken && first != p.previous}
	p.advance()
	p.inFunction(f, f.Start, func() {
		p.declareTargets(mark, Parameter)
		if f.Concise = !p.at(js.OpenBraceToken); f.Concise {
			f.Body = p.value(in)
			f.Entry = f.Body.Start
		} else {
			p.functionBody(f)
		}
	})
}

func (p *parser) classLiteral(kind Binding) {
	start, outer, c := p.next.Start, p.class, &class{}
	p.advance()
	p.descend()
	p.named(kind, start, func() {
		var declared []*Variable
		if isName(p.next.kind) {
			c.name = p.word()
			declared = p.pattern(kind)
		}
		if p.take(js.ExtendsToken) {
			p.forgetValues(p.value(withIn).Start)
		}
		p.class, c.Start = c, p.next.Start
		for p.expect(js.OpenBraceToken); p.until(js.CloseBraceToken); {
			p.classMember()
		}
		if c.End = p.previous.End; len(c.privates) > 0 {
			p.classes = append(p.classes, c)
		}
		for _, v := range declared {
			v.Ready = p.previous.End
		}
	})
	p.depth--
	if p.class = outer; c.name == "" {
		p.anonymous, p.nameless = definition{Span: p.since(start), class: c}, p.since(start)
	}
}

func (p *parser) classMember() {
	if p.take(js.SemicolonToken) {
		return
	}
	start := p.next.Start
	if p.at(js.StaticToken) && p.peek().kind == js.OpenBraceToken {
		f := &Function{Span: p.next.Span, Name: staticBlock, NameAt: start}
		p.advance()
		p.inFunction(f, start, func() { p.functionBody(f) })
		return
	}
	p.modifier(js.StaticToken)
	key, isMethod := p.member(start)
	if key.kind == js.PrivateIdentifierToken {
		p.class.privates = append(p.class.privates, p.Slice(key.Span))
	}
	if !isMethod {
		if p.take(js.EqToken) {
			value := p.value(withIn)
			p.christen(value, key)
			p.fields[p.function] = append(p.fields[p.function], value)
		}
		p.semicolon()
	}
}

// property reads one of an object or of its pattern.
func (p *parser) property() {
	if p.take(js.EllipsisToken) {
		p.element(withIn)
		return
	}
	switch key, isMethod := p.member(p.next.Start); {
	case isMethod:
	case p.take(js.ColonToken):
		start := p.next.Start
		p.element(withIn)
		p.christen(p.since(start), key)
	case isName(key.kind):
		if p.refer(key); p.take(js.EqToken) {
			p.christen(p.value(withIn), key)
		}
	default:
		p.unexpected()
	}
}

// member reads a key with its modifiers, and the method if it is one. A computed key spans its brackets.
func (p *parser) member(start int) (key token, isMethod bool) {
	async := p.at(js.AsyncToken) && !p.peek().newline && p.modifier(js.AsyncToken)
	generator := p.take(js.MulToken)
	accessor := !async && !generator && (p.modifier(js.GetToken) || p.modifier(js.SetToken))
	switch key = p.next; {
	case p.take(js.OpenBracketToken):
		p.value(withIn)
		p.expect(js.CloseBracketToken)
		key.Span = p.since(key.Start)
	case isKey(key.kind):
		p.advance()
	default:
		p.unexpected()
	}
	if isMethod = async || generator || accessor || p.at(js.OpenParenToken); isMethod {
		p.parametersAndBody(&Function{Span: Span{Start: start}, Name: p.keyName(key), NameAt: key.Start, Async: async, Generator: generator})
	}
	return key, isMethod
}

// modifier takes a word that is next, unless it is the member's own name.
func (p *parser) modifier(word js.TokenType) bool {
	if !p.at(word) {
		return false
	}
	after := p.peek().kind
	return (isKey(after) || after == js.OpenBracketToken || after == js.MulToken && word != js.GetToken && word != js.SetToken) && p.take(word)
}

func isKey(kind js.TokenType) bool {
	return js.IsIdentifierName(kind) || js.IsNumeric(kind) || kind == js.StringToken || kind == js.PrivateIdentifierToken
}
