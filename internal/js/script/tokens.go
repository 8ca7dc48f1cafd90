package script

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// end is the token after the last. It also follows an error, so that every loop of the parser ends.
const end = js.ErrorToken

type token struct {
	Span
	kind js.TokenType
	// newline says that a line ends between it and the token before.
	newline bool
}

// tokens is a cursor over a script's tokens. The first error sticks.
type tokens struct {
	source         *Text
	input          *parse.Input
	lexer          *js.Lexer
	previous, next token
	ahead          token
	peeked         bool
	err            error
}

func newTokens(source *Text) tokens {
	input := parse.NewInputString(source.text)
	if strings.HasPrefix(strings.TrimPrefix(source.text, "\ufeff"), "#!") {
		input.Move(source.Len())
		if len(source.lines) > 1 {
			input.Rewind(strings.IndexAny(source.text, "\r\n\u2028\u2029"))
		}
		input.Skip()
	}
	t := tokens{source: source, input: input, lexer: js.NewLexer(input)}
	t.advance()
	return t
}

func (t *tokens) scan() (found token) {
	for t.err == nil {
		found.Start = t.input.Offset()
		// The lexer refuses the leading zeros of 0755, which scripts may have.
		for t.input.Peek(0) == '0' && '0' <= t.input.Peek(1) && t.input.Peek(1) <= '9' {
			t.input.Move(1)
		}
		found.kind, _ = t.lexer.Next()
		found.End = t.input.Offset()
		switch found.kind {
		case js.WhitespaceToken, js.CommentToken:
		case js.LineTerminatorToken, js.CommentLineTerminatorToken:
			found.newline = true
		case js.ErrorToken:
			if found.Start < t.source.Len() {
				t.lexerFailed(found.Start)
			}
			return found
		default:
			return found
		}
	}
	return token{}
}

func (t *tokens) lexerFailed(at int) {
	var detail *parse.Error
	if err := t.lexer.Err(); errors.As(err, &detail) && !errors.Is(err, io.EOF) {
		t.fail(at, detail.Message)
	}
	t.fail(at, "unexpected character")
}

func (t *tokens) fail(at int, reason string) {
	if t.err == nil {
		position := t.source.Position(at)
		t.err = fmt.Errorf("not JavaScript at line %d, column %d: %s", position.Line+1, position.Column+1, reason)
	}
	t.next, t.peeked = token{}, false
}

func (t *tokens) unexpected() {
	if t.atEnd() {
		t.fail(t.source.Len(), "it ends too soon")
	}
	t.fail(t.next.Start, fmt.Sprintf("unexpected %.40q", t.word()))
}

func (t *tokens) advance() {
	t.previous = t.next
	if t.peeked {
		t.next, t.peeked = t.ahead, false
	} else {
		t.next = t.scan()
	}
}

// peek returns the token after the next. The next must not be a slash, which may yet be read again as a regular expression.
func (t *tokens) peek() token {
	if !t.peeked {
		t.ahead = t.scan()
		t.peeked = true
	}
	return t.ahead
}

// regularExpression takes the one that starts with the next token.
func (t *tokens) regularExpression() {
	if kind, _ := t.lexer.RegExp(); kind != js.RegExpToken {
		t.fail(t.next.Start, "a regular expression does not end")
		return
	}
	t.next.End = t.input.Offset()
	t.advance()
}

func (t *tokens) at(kind js.TokenType) bool { return t.next.kind == kind }
func (t *tokens) atEnd() bool               { return t.at(end) }
func (t *tokens) word() string              { return t.source.Slice(t.next.Span) }

func (t *tokens) take(kind js.TokenType) bool {
	if !t.at(kind) {
		return false
	}
	t.advance()
	return true
}

func (t *tokens) expect(kind js.TokenType) {
	if !t.take(kind) {
		t.unexpected()
	}
}

// until reports whether a list goes on, and else takes the token that closes it.
func (t *tokens) until(closing js.TokenType) bool {
	if t.atEnd() {
		t.unexpected()
		return false
	}
	return !t.take(closing)
}

// comma takes the one after an item of a list.
func (t *tokens) comma(closing js.TokenType) {
	if !t.at(closing) {
		t.expect(js.CommaToken)
	}
}

// atStatementEnd reports whether a semicolon is next, or may be left out.
func (t *tokens) atStatementEnd() bool {
	return t.next.newline || t.at(js.SemicolonToken) || t.at(js.CloseBraceToken) || t.atEnd()
}

func (t *tokens) semicolon() {
	if !t.atStatementEnd() {
		t.unexpected()
	}
	t.take(js.SemicolonToken)
}

// since returns the span from an offset to the last token taken.
func (t *tokens) since(start int) Span { return Span{start, max(start, t.previous.End)} }

// isName reports whether a token can name a variable somewhere.
func isName(kind js.TokenType) bool {
	return js.IsIdentifier(kind) || kind == js.AwaitToken || kind == js.YieldToken
}
