package script

import "github.com/tdewolff/parse/v2/js"

// inOperator says whether "in" is an operator. In the head of a for it is not.
type inOperator bool

const withIn, withoutIn inOperator = true, false

// expression reads one with commas, which is no pattern.
func (p *parser) expression() Span {
	start, mark := p.next.Start, len(p.targets)
	p.sequence(withIn)
	p.targets = p.targets[:mark]
	return p.since(start)
}

// value reads an expression without commas, which is no pattern.
func (p *parser) value(in inOperator) Span {
	start, mark := p.next.Start, len(p.targets)
	p.element(in)
	p.targets = p.targets[:mark]
	return p.since(start)
}

func (p *parser) sequence(in inOperator) {
	for p.element(in); p.take(js.CommaToken); {
		p.element(in)
	}
}

// element reads an expression without commas, and keeps its targets. An outline has no use for the precedence of operators.
func (p *parser) element(in inOperator) {
	p.descend()
	defer func(start int) { p.depth--; p.noteValue(start, false) }(p.next.Start)
	if p.function != nil && p.function.Generator && p.take(js.YieldToken) {
		p.suspends()
		if !p.next.newline && (p.take(js.MulToken) || startsOperand(p.next.kind)) {
			p.value(in)
		}
		return
	}
	start, mark := p.next, len(p.targets)
	params := p.operand()
	switch last := p.previous; {
	case p.at(js.ArrowToken) && params != nil:
		p.forgetValues(start.Start)
		p.arrow(start, params, mark, in)
		return
	case isAssignment(p.next.kind):
		p.assignTargets(mark)
		p.forgetValues(start.Start)
		p.advance()
		if value := p.value(in); js.IsIdentifierName(last.kind) || last.kind == js.PrivateIdentifierToken {
			p.christen(value, last)
		}
		return
	}
	for isBinary(p.next.kind) || bool(in) && p.at(js.InToken) {
		p.advance()
		first := p.next
		if p.operand(); first.kind != js.PrivateIdentifierToken && !p.afterCount() {
			p.noteValue(first.Start, true)
		}
		p.targets = p.targets[:mark]
	}
	if p.take(js.QuestionToken) {
		p.targets = p.targets[:mark]
		p.value(withIn)
		p.expect(js.ColonToken)
		p.value(in)
	}
}

// operand reads one with its prefixes and suffixes. If an arrow may follow, it returns what would be its Params.
func (p *parser) operand() (params []string) {
	start, mark := p.next.Start, len(p.targets)
	counts, refers, awaited := false, false, 0
	for p.atPrefix() {
		refers = p.at(js.TypeofToken) || p.at(js.DeleteToken)
		counts = p.at(js.IncrToken) || p.at(js.DecrToken)
		if p.advance(); p.previous.kind == js.AwaitToken {
			p.suspends()
			awaited = p.next.Start
		}
	}
	prefixed := p.next.Start != start
	grouped := p.at(js.OpenParenToken)
	params = p.primary()
	plain := p.previous
	if grouped && (refers || p.atCall()) {
		p.forgetValues(start)
	}
	for p.suffix(plain) {
		p.targets, params = p.targets[:mark], nil
	}
	if !p.next.newline && (p.take(js.IncrToken) || p.take(js.DecrToken)) || counts {
		p.assignTargets(mark)
		p.forgetValues(start)
		prefixed = true
	}
	if awaited > 0 && !p.afterCount() {
		p.Awaited = append(p.Awaited, p.since(awaited))
	}
	if prefixed {
		p.targets, params = p.targets[:mark], nil
	}
	return params
}

func (p *parser) atPrefix() bool {
	switch p.next.kind {
	case js.NotToken, js.BitNotToken, js.AddToken, js.SubToken, js.IncrToken, js.DecrToken, js.TypeofToken, js.VoidToken, js.DeleteToken:
		return true
	case js.NewToken:
		return p.peek().kind != js.DotToken
	case js.AwaitToken:
		// At the top level it is an operator in a module, and a name in a script.
		return p.function != nil && p.function.Async || p.function == nil && startsOperand(p.peek().kind)
	}
	return false
}

// suffix reads a property, a call or a tagged template, if one is next. Plain is the last token before any suffix.
func (p *parser) suffix(plain token) bool {
	first := p.previous == plain
	optional := p.take(js.OptChainToken)
	switch {
	case optional && !p.at(js.OpenParenToken) && !p.at(js.OpenBracketToken), p.take(js.DotToken):
		if !js.IsIdentifierName(p.next.kind) && !p.at(js.PrivateIdentifierToken) {
			p.unexpected()
			return false
		}
		if first {
			p.noteMember(plain, p.word())
		}
		p.advance()
	case p.take(js.OpenBracketToken):
		if key := p.word(); first && p.at(js.StringToken) && p.peek().kind == js.CloseBracketToken && isIdentifier(key[1:len(key)-1]) {
			p.noteMember(plain, key[1:len(key)-1])
		}
		p.expression()
		p.expect(js.CloseBracketToken)
	case p.at(js.OpenParenToken):
		p.list()
	case p.at(js.TemplateToken), p.at(js.TemplateStartToken):
		p.template()
	default:
		return false
	}
	return true
}

func (p *parser) noteMember(of token, member string) {
	if last := len(p.references) - 1; last >= 0 && p.references[last].start == of.Start {
		p.references[last].member = member
	}
}

func (p *parser) primary() (params []string) {
	switch kind := p.next.kind; {
	case p.atFunction():
		p.functionLiteral(OwnName)
	case kind == js.AsyncToken && !p.peek().newline && (p.peek().kind == js.OpenParenToken || js.IsIdentifier(p.peek().kind) && p.peek().kind != js.OfToken):
		// An arrow's modifier, or else the callee of a call, which ends at the same place.
		p.advance()
		return p.primary()
	case isName(kind):
		if p.name(); p.at(js.ArrowToken) {
			return []string{p.Slice(p.previous.Span)}
		}
	case kind == js.OpenParenToken:
		return p.group()
	case kind == js.OpenBracketToken:
		for p.advance(); p.until(js.CloseBracketToken); p.comma(js.CloseBracketToken) {
			if !p.at(js.CommaToken) {
				p.take(js.EllipsisToken)
				p.element(withIn)
			}
		}
	case kind == js.OpenBraceToken:
		for p.advance(); p.until(js.CloseBraceToken); p.comma(js.CloseBraceToken) {
			p.property()
		}
	case kind == js.ClassToken:
		p.classLiteral(OwnName)
	case kind == js.TemplateToken, kind == js.TemplateStartToken:
		p.template()
	case kind == js.DivToken, kind == js.DivEqToken:
		p.regularExpression()
	case isAtom(kind):
		if p.function != nil && (kind == js.ThisToken || kind == js.SuperToken) {
			p.function.UsesThis = true
		}
		p.advance()
	default:
		p.unexpected()
	}
	return nil
}

// name reads a variable's name.
func (p *parser) name() {
	if !isName(p.next.kind) {
		p.unexpected()
		return
	}
	p.refer(p.next)
	p.advance()
}

func (p *parser) refer(name token) {
	p.targets = append(p.targets, len(p.references))
	p.references = append(p.references, reference{start: name.Start, name: p.Slice(name.Span)})
}

// list reads arguments, parameters or an expression in parentheses, and returns what would be their Params.
func (p *parser) list() []string {
	params := []string{}
	for p.expect(js.OpenParenToken); p.until(js.CloseParenToken); p.comma(js.CloseParenToken) {
		name := ""
		if p.take(js.EllipsisToken); isName(p.next.kind) {
			name = p.word()
		}
		params = append(params, name)
		p.element(withIn)
	}
	return params
}

func (p *parser) template() {
	if p.take(js.TemplateToken) {
		return
	}
	for more := p.take(js.TemplateStartToken); more; more = p.take(js.TemplateMiddleToken) {
		p.expression()
	}
	p.expect(js.TemplateEndToken)
}

// suspends notes that the token just taken is an await or a yield.
func (p *parser) suspends() {
	if p.function != nil {
		p.function.Suspensions = append(p.function.Suspensions, p.previous.Start)
	} else {
		p.Suspensions = append(p.Suspensions, p.previous.Start)
	}
}

// isAtom reports whether a token is an operand by itself. New and import are, before ".target", ".meta" or arguments.
func isAtom(kind js.TokenType) bool {
	switch kind {
	case js.StringToken, js.ThisToken, js.SuperToken, js.NullToken, js.TrueToken, js.FalseToken, js.NewToken, js.ImportToken, js.PrivateIdentifierToken:
		return true
	}
	return js.IsNumeric(kind)
}

func startsOperand(kind js.TokenType) bool {
	switch kind {
	case js.OpenParenToken, js.OpenBracketToken, js.OpenBraceToken, js.TemplateToken, js.TemplateStartToken, js.DivToken, js.DivEqToken,
		js.FunctionToken, js.ClassToken, js.NotToken, js.BitNotToken, js.AddToken, js.SubToken, js.IncrToken, js.DecrToken,
		js.TypeofToken, js.VoidToken, js.DeleteToken:
		return true
	}
	return isName(kind) || isAtom(kind)
}

func isAssignment(kind js.TokenType) bool {
	switch kind {
	case js.EqToken, js.AddEqToken, js.SubEqToken, js.MulEqToken, js.DivEqToken, js.ModEqToken, js.ExpEqToken, js.LtLtEqToken, js.GtGtEqToken,
		js.GtGtGtEqToken, js.BitAndEqToken, js.BitOrEqToken, js.BitXorEqToken, js.AndEqToken, js.OrEqToken, js.NullishEqToken:
		return true
	}
	return false
}

func isBinary(kind js.TokenType) bool {
	switch kind {
	case js.NotToken, js.BitNotToken, js.IncrToken, js.DecrToken, js.OptChainToken:
		return false
	}
	return kind == js.InstanceofToken || js.IsOperator(kind) && !isAssignment(kind)
}
