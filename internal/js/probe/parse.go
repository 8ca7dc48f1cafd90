package probe

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

const (
	maxExpressionBytes = 16 << 10
	maxNesting         = 200
)

// CheckExpression refuses text that is not one JavaScript expression, or that no frame could evaluate.
func CheckExpression(text string) error {
	_, err := new(table).add(text)
	return err
}

// parsed is an expression, and the names that it does not declare itself.
type parsed struct {
	root js.IExpr
	free []*js.Var
	survey
}

// parseExpression reads text between parentheses. If the whole is one group, the text cannot have closed it.
func parseExpression(text string) (*parsed, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("the expression is empty")
	case len(text) > maxExpressionBytes:
		return nil, fmt.Errorf("the expression has %d bytes; the limit is %d", len(text), maxExpressionBytes)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return nil, errors.New(`the expression holds a NUL or a byte that is not UTF-8; write it as an escape, such as \0`)
	}
	program, err := js.Parse(parse.NewInputString("("+text+"\n)"), js.Options{})
	if err != nil {
		return nil, syntaxError(text, err)
	}
	var group *js.GroupExpr
	for _, statement := range program.List {
		if _, isComment := statement.(*js.Comment); isComment {
			continue
		}
		only, isExpression := statement.(*js.ExprStmt)
		if group != nil || !isExpression {
			return nil, errUnbalanced
		}
		if group, isExpression = only.Value.(*js.GroupExpr); !isExpression {
			return nil, errUnbalanced
		}
	}
	if group == nil {
		return nil, errUnbalanced
	}
	p := &parsed{root: group.X}
	js.Walk(&p.survey, group.X)
	for _, name := range program.Undeclared {
		if name.Uses > 0 && name.Data[0] != '#' {
			p.free = append(p.free, name)
		}
	}
	return p, p.err
}

var errUnbalanced = errors.New("not a JavaScript expression: it closes a parenthesis that it did not open")

func syntaxError(text string, err error) error {
	var at *parse.Error
	if !errors.As(err, &at) {
		return fmt.Errorf("not a JavaScript expression: %w", err)
	}
	if at.Line > strings.Count(text, "\n")+1 {
		return errors.New("not a JavaScript expression: it ends too early; look for a missing operand, quote or bracket")
	}
	if at.Line == 1 {
		at.Column--
	}
	return fmt.Errorf("not a JavaScript expression: %.200s, at column %d; give one expression, without statements or types", at.Message, at.Column)
}

// survey is a js.IVisitor that finds what the parser lets through and a probe cannot evaluate.
type survey struct {
	err error
	// names are all its variables, free or not.
	names []*js.Var
	// privates are the #names that it uses.
	privates         []string
	usesThis         bool
	depth, functions int
}

// Enter is part of js.IVisitor.
func (s *survey) Enter(node js.INode) js.IVisitor {
	if s.depth++; s.depth > maxNesting {
		s.refuse("is nested more than %d deep", maxNesting)
	}
	switch n := node.(type) {
	case *js.ArrowFunc, *js.FuncDecl, *js.MethodDecl, *js.ClassDecl:
		s.functions++
	case *js.Var:
		s.name(n)
	case *js.DotExpr:
		if private, is := n.Y.(*js.Var); is {
			s.name(private)
		}
	case *js.UnaryExpr:
		if n.Op == js.AwaitToken && s.functions == 0 {
			s.refuse("cannot await, since the program does not run meanwhile; show the promise, which has its result at a stop")
		}
	case *js.PropertyName:
		// The parser reads "1.0" and 1.0 alike, and they are different keys.
		if js.IsNumeric(n.Literal.TokenType) && !isPlainInteger(string(n.Literal.Data)) {
			s.refuse("has a key that looks like a number and is no plain integer; write it in brackets")
		}
	case *js.ImportMetaExpr:
		s.refuse("cannot use import.meta; read a variable that holds it")
	case *js.NewTargetExpr:
		if s.functions == 0 {
			s.refuse("cannot use new.target; try this.constructor")
		}
	case *js.LiteralExpr:
		s.usesThis = s.usesThis || n.TokenType == js.ThisToken
		if n.TokenType == js.SuperToken && s.functions == 0 {
			s.refuse("cannot use super; go through this")
		}
	}
	return s
}

// Exit is part of js.IVisitor.
func (s *survey) Exit(node js.INode) {
	s.depth--
	switch node.(type) {
	case *js.ArrowFunc, *js.FuncDecl, *js.MethodDecl, *js.ClassDecl:
		s.functions--
	}
}

func (s *survey) name(v *js.Var) {
	for v.Link != nil {
		v = v.Link
	}
	switch name := string(v.Data); {
	case strings.Contains(name, `\`):
		s.refuse("spells the name %.40s with an escape; write the letter itself", name)
	case strings.HasPrefix(name, global) || name == slotParameter || name == ownerParameter:
		s.refuse("uses %.40s, which is the debugger's own name", name)
	case name[0] == '#':
		s.privates = append(s.privates, name)
	case !isIdentifier(name):
		s.refuse("uses %.40s, which cannot name a variable", name)
	default:
		s.names = append(s.names, v)
	}
}

func (s *survey) refuse(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("the expression "+format, args...)
	}
}

func isPlainInteger(text string) bool {
	n, err := strconv.ParseUint(text, 10, 32)
	return err == nil && strconv.FormatUint(n, 10) == text
}

// isIdentifier is true of the names that a variable can have in strict code.
func isIdentifier(name string) bool {
	kind, token := js.NewLexer(parse.NewInputString(name)).Next()
	switch kind {
	case js.LetToken, js.StaticToken, js.ImplementsToken, js.InterfaceToken, js.PackageToken, js.PrivateToken, js.ProtectedToken, js.PublicToken:
		return false
	}
	return js.IsIdentifier(kind) && len(token) == len(name) && utf8.ValidString(name) && !strings.Contains(name, `\`)
}
