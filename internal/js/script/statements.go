package script

import (
	"fmt"

	"github.com/tdewolff/parse/v2/js"
)

type parser struct {
	*Script
	tokens
	surroundings
	depth int
	// targets are the references that would be given a value if what is being read turns out to be a pattern.
	targets []int
	// anonymous is the last function or class without a name.
	anonymous definition
	// nameless is its span with any parentheses, and lastElement that of the last expression without commas.
	nameless, lastElement Span
}

// surroundings are what the parser is inside of.
type surroundings struct {
	function *Function
	class    *class
	// block gets lexical declarations, and hoisting those with var.
	block, hoisting *scope
}

func newParser(text string) *parser {
	top := &scope{Span: Span{-1, len(text) + 1}}
	s := &Script{Text: NewText(text), scopes: []*scope{top}, fields: map[*Function][]Span{}}
	return &parser{Script: s, tokens: newTokens(s.Text), surroundings: surroundings{block: top, hoisting: top}}
}

// descend bounds the recursion. The caller lowers the depth again.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.next.Start, fmt.Sprintf("it nests deeper than %d levels", maxDepth))
	}
}

// scoped reads something in a scope of its own.
func (p *parser) scoped(start int, read func()) {
	outer, inner := p.block, &scope{function: p.function}
	p.block = inner
	read()
	p.block = outer
	if inner.Span = p.since(start); len(inner.variables) > 0 {
		p.scopes = append(p.scopes, inner)
	}
}

// statements reads up to a closing brace or the next case. It returns the end of the directives, if it may have any.
func (p *parser) statements(directives bool) (entry int) {
	entry = p.previous.End
	for !p.atEnd() && !p.at(js.CloseBraceToken) && !p.at(js.CaseToken) && !p.at(js.DefaultToken) {
		first := p.next
		s := p.statement()
		if directives = directives && first.kind == js.StringToken && s.Value == first.Span; directives {
			s.Kind, entry = Directive, s.End
		}
	}
	return entry
}

func (p *parser) body() { p.statement().Bare = true }

func (p *parser) statement() *Statement {
	s := &Statement{Span: p.next.Span, Function: p.function}
	p.Statements = append(p.Statements, s)
	p.descend()
	s.Kind = p.statementOfKind(s)
	p.depth--
	s.Span = p.since(s.Start)
	return s
}

func (p *parser) statementOfKind(s *Statement) Kind {
	if kind, ok := p.declaration(); ok {
		return kind
	}
	switch {
	case p.take(js.SemicolonToken):
		return Empty
	case p.at(js.OpenBraceToken):
		p.braces()
		return Block
	case p.take(js.IfToken):
		s.Value = p.subject()
		if p.body(); p.take(js.ElseToken) {
			p.body()
		}
		return If
	case p.take(js.ForToken):
		p.scoped(s.Start, func() { p.forLoop(s) })
		return s.Kind
	case p.take(js.WhileToken):
		s.Value = p.subject()
		p.body()
		return While
	case p.take(js.WithToken):
		s.Value = p.subject()
		p.body()
		return With
	case p.take(js.DoToken):
		p.body()
		p.expect(js.WhileToken)
		s.Value = p.subject()
		p.take(js.SemicolonToken)
		return DoWhile
	case p.take(js.SwitchToken):
		s.Value = p.subject()
		p.scoped(p.next.Start, p.cases)
		return Switch
	case p.take(js.TryToken):
		p.try(s)
		return Try
	case p.at(js.ImportToken) && p.peek().kind != js.OpenParenToken && p.peek().kind != js.DotToken:
		p.importDeclaration()
		return Import
	case p.take(js.ExportToken):
		p.exportDeclaration()
		return Export
	case isName(p.next.kind) && p.peek().kind == js.ColonToken:
		p.advance()
		p.advance()
		p.body()
		return Labeled
	}
	defer p.semicolon()
	return p.simpleStatement(s)
}

// simpleStatement reads one that ends with a semicolon, up to that.
func (p *parser) simpleStatement(s *Statement) Kind {
	switch {
	case p.take(js.ReturnToken):
		if !p.atStatementEnd() {
			s.Value = p.expression()
		}
		if p.function != nil {
			p.function.Returns = append(p.function.Returns, s)
		}
		return Return
	case p.take(js.ThrowToken):
		s.Value = p.expression()
		return Throw
	case p.take(js.BreakToken), p.take(js.ContinueToken):
		if !p.atStatementEnd() && isName(p.next.kind) {
			p.advance()
		}
		return Jump
	case p.take(js.DebuggerToken):
		return Debugger
	}
	s.Value = p.expression()
	return Expression
}

func (p *parser) braces() {
	p.scoped(p.next.Start, func() {
		p.expect(js.OpenBraceToken)
		p.statements(false)
		p.expect(js.CloseBraceToken)
	})
}

// blockStatement reads a block where nothing else may stand.
func (p *parser) blockStatement() *Statement {
	if !p.at(js.OpenBraceToken) {
		p.unexpected()
		return nil
	}
	return p.statement()
}

func (p *parser) subject() Span {
	p.expect(js.OpenParenToken)
	defer p.expect(js.CloseParenToken)
	return p.expression()
}

func (p *parser) cases() {
	for p.expect(js.OpenBraceToken); p.until(js.CloseBraceToken); {
		if !p.take(js.DefaultToken) {
			p.expect(js.CaseToken)
			p.forgetValues(p.expression().Start)
		}
		p.expect(js.ColonToken)
		p.statements(false)
	}
}

func (p *parser) try(s *Statement) {
	p.blockStatement()
	caught := p.take(js.CatchToken)
	if caught {
		p.scoped(p.previous.Start, func() {
			if p.take(js.OpenParenToken) {
				plain := isName(p.next.kind)
				if declared := p.pattern(Caught); plain {
					s.Caught = declared[0]
				}
				p.expect(js.CloseParenToken)
			}
			s.Catch = p.blockStatement()
		})
	}
	if !caught || p.at(js.FinallyToken) {
		p.expect(js.FinallyToken)
		s.Finally = p.blockStatement()
	}
}

func (p *parser) forLoop(s *Statement) {
	if p.take(js.AwaitToken) {
		p.suspends()
	}
	p.expect(js.OpenParenToken)
	var declared []*Variable
	mark := len(p.targets)
	if kind, ok := p.declarationKeyword(); ok {
		declared = p.declarators(kind, withoutIn)
	} else if !p.at(js.SemicolonToken) {
		p.sequence(withoutIn)
	}
	if p.take(js.InToken) || p.take(js.OfToken) {
		p.assignTargets(mark)
		p.forgetValues(s.Start)
		s.Kind, s.Value = ForEach, p.expression()
		for _, v := range declared {
			v.Ready, v.Assigned = s.Value.End, v.Assigned || v.Kind == Var
		}
	} else {
		s.Kind = For
		if p.expect(js.SemicolonToken); !p.at(js.SemicolonToken) {
			s.Value = p.expression()
		}
		if p.expect(js.SemicolonToken); !p.at(js.CloseParenToken) {
			s.Update = p.expression()
		}
	}
	p.targets = p.targets[:mark]
	p.expect(js.CloseParenToken)
	p.body()
}
