package script

import "github.com/tdewolff/parse/v2/js"

// declaration reads one of variables, a function or a class, if that is next.
func (p *parser) declaration() (Kind, bool) {
	switch {
	case p.atFunction():
		p.functionLiteral(Hoisted)
		return FunctionDeclaration, true
	case p.at(js.ClassToken):
		p.classLiteral(Class)
		return ClassDeclaration, true
	}
	kind, ok := p.declarationKeyword()
	if ok {
		p.declarators(kind, withIn)
		p.semicolon()
	}
	return Declaration, ok
}

// declarationKeyword takes var, let, const, using or await using. Let and using can also be the names of variables.
func (p *parser) declarationKeyword() (Binding, bool) {
	switch {
	case p.take(js.VarToken):
		return Var, true
	case p.take(js.ConstToken):
		return Const, true
	case p.at(js.LetToken):
		after := p.peek().kind
		return Let, (isName(after) || after == js.OpenBracketToken || after == js.OpenBraceToken) && p.take(js.LetToken)
	case p.at(js.AwaitToken) && p.Slice(p.peek().Span) == "using" && startsWithName(p.text[p.peek().End:]):
		p.advance()
		p.suspends()
	}
	return Const, p.word() == "using" && isName(p.peek().kind) && p.peek().kind != js.OfToken && !p.peek().newline && p.take(js.IdentifierToken)
}

func (p *parser) declarators(kind Binding, in inOperator) (all []*Variable) {
	for more := true; more; more = p.take(js.CommaToken) {
		first := p.next
		declared := p.pattern(kind)
		if simple := p.previous == first; p.take(js.EqToken) {
			if value := p.value(in); simple {
				p.christen(value, first)
			}
		}
		for _, v := range declared {
			if v.Ready == 0 {
				v.Ready = p.previous.End
			}
		}
		all = append(all, declared...)
	}
	return all
}

// pattern reads a name or a destructuring pattern, and declares its names.
func (p *parser) pattern(kind Binding) []*Variable {
	mark := len(p.targets)
	if p.at(js.OpenBracketToken) || p.at(js.OpenBraceToken) {
		defer p.forgetValues(p.next.Start)
		p.primary()
	} else {
		p.name()
	}
	return p.declareTargets(mark, kind)
}

func (p *parser) declareTargets(mark int, kind Binding) (declared []*Variable) {
	in := p.block
	if kind == Var {
		in = p.hoisting
	}
	for _, index := range p.targets[mark:] {
		r := &p.references[index]
		r.declares = true
		declared = append(declared, in.declare(r.name, kind, r.start))
	}
	p.targets = p.targets[:mark]
	return declared
}

func (p *parser) assignTargets(mark int) {
	for _, index := range p.targets[mark:] {
		p.references[index].written = true
	}
}

func (p *parser) importDeclaration() {
	p.advance()
	if word := p.word(); word == "defer" && p.peek().kind == js.MulToken || word == "source" && p.peek().kind == js.IdentifierToken {
		p.advance()
	}
	if !p.at(js.StringToken) {
		for more := true; more; more = p.take(js.CommaToken) {
			p.importClause()
		}
		p.expect(js.FromToken)
	}
	p.moduleName()
}

func (p *parser) importClause() {
	if !p.take(js.OpenBraceToken) {
		if p.take(js.MulToken) {
			p.expect(js.AsToken)
		}
		p.pattern(Imported)
		return
	}
	for ; p.until(js.CloseBraceToken); p.comma(js.CloseBraceToken) {
		if p.peek().kind == js.AsToken {
			p.exportedName()
			p.advance()
		}
		p.pattern(Imported)
	}
}

func (p *parser) exportDeclaration() {
	switch {
	case p.take(js.DefaultToken):
		keyword := p.previous
		if p.atFunction() || p.at(js.ClassToken) {
			p.declaration()
			p.christen(p.anonymous.Span, keyword)
			return
		}
		p.christen(p.value(withIn), keyword)
	case p.take(js.MulToken):
		if p.take(js.AsToken) {
			p.exportedName()
		}
	case p.take(js.OpenBraceToken):
		for ; p.until(js.CloseBraceToken); p.comma(js.CloseBraceToken) {
			if p.exportedName(); p.take(js.AsToken) {
				p.exportedName()
			}
		}
	default:
		if _, ok := p.declaration(); !ok {
			p.unexpected()
		}
		return
	}
	if p.at(js.FromToken) && p.peek().kind == js.StringToken {
		p.advance()
		p.moduleName()
		return
	}
	p.semicolon()
}

func (p *parser) exportedName() {
	if !js.IsIdentifierName(p.next.kind) && !p.at(js.StringToken) {
		p.unexpected()
	}
	p.advance()
}

// moduleName reads the end of an import or export: the module and its attributes.
func (p *parser) moduleName() {
	p.expect(js.StringToken)
	if (p.at(js.WithToken) || p.word() == "assert" && !p.next.newline) && p.peek().kind == js.OpenBraceToken {
		p.advance()
		p.forgetValues(p.value(withIn).Start)
	}
	p.semicolon()
}
