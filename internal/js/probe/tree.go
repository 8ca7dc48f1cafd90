package probe

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// tree is what evaluate.js interprets.
//
//	string, number, bigint   Text
//	regexp                   Text, with the flags in Segment
//	boolean, null            N is 1 for true
//	name, local              slot N; parameter N of the arrow functions around it
//	parameter                slot N for an agent's args[i], and else Of[0]
//	get, private             Of[0][Of[1]]; the #name of slot N in Of[0]. Segment names Of[0] for a null_break
//	call                     Of[0](Of[1:]...), and Segment names the function
//	chain                    Of[0], where an Optional link ends
//	unary, binary            the operator Text
//	arrow                    N parameters, and the body
//	typeof, &&, ||, ??, ?, ",", template, array, spread, object (keys and values in turn)
type tree struct {
	Op       string  `json:"op"`
	Text     units   `json:"text"`
	N        int     `json:"n"`
	Optional bool    `json:"optional"`
	Segment  string  `json:"segment"`
	Of       []*tree `json:"of"`
}

func node(op string, of ...*tree) *tree { return &tree{Op: op, Of: append([]*tree{}, of...)} }

func textNode(op, text string, of ...*tree) *tree {
	t := node(op, of...)
	t.Text = unitsOf(text)
	return t
}

func numberedNode(op string, n int, of ...*tree) *tree {
	t := node(op, of...)
	t.N = n
	return t
}

// translator makes a tree of the parser's.
type translator struct {
	table  *table
	locals []string
	// needs says what only the engine can do. With it, the tree is useless.
	needs string
	// prefersEngine is set where the tree is right only for what the levels below Eval allow.
	prefersEngine bool
	err           error
}

func (t *translator) engineOnly(what string) *tree {
	if t.needs == "" {
		t.needs = what
	}
	return node("null")
}

// value translates an expression at which an optional chain ends.
func (t *translator) value(x js.IExpr) *tree {
	out := t.link(x)
	for link := out; link.Op == "get" || link.Op == "private" || link.Op == "call"; link = link.Of[0] {
		if link.Optional {
			return node("chain", out)
		}
	}
	return out
}

func (t *translator) link(x js.IExpr) *tree {
	switch x := x.(type) {
	case *js.Var:
		return t.name(string(x.Name()))
	case *js.LiteralExpr:
		return t.literal(*x)
	case *js.GroupExpr:
		return t.value(x.X)
	case *js.DotExpr:
		return t.dot(x)
	case *js.IndexExpr:
		return t.index(x)
	case *js.CallExpr:
		return t.call(x)
	case *js.UnaryExpr:
		return t.unary(x)
	case *js.BinaryExpr:
		return t.binary(x)
	case *js.CondExpr:
		return node("?", t.value(x.Cond), t.value(x.X), t.value(x.Y))
	case *js.CommaExpr:
		out := node(",")
		for _, part := range x.List {
			out.Of = append(out.Of, t.value(part))
		}
		return out
	case *js.TemplateExpr:
		return t.template(x)
	case *js.ArrayExpr:
		out := node("array")
		for _, element := range x.List {
			if element.Value == nil {
				return t.engineOnly("an array literal with holes is left to the engine")
			}
			out.Of = append(out.Of, t.item(element.Value, element.Spread))
		}
		return out
	case *js.ObjectExpr:
		return t.object(x)
	case *js.ArrowFunc:
		return t.arrow(x)
	case *js.NewExpr:
		return t.engineOnly("new runs a constructor")
	}
	return t.engineOnly("a function or class with statements can do anything")
}

func (t *translator) name(name string) *tree {
	for i, local := range slices.Backward(t.locals) {
		if local == name {
			return numberedNode("local", i)
		}
	}
	switch name {
	case "undefined":
		return textNode("unary", "void", node("null"))
	case "eval":
		return t.engineOnly("eval can do anything")
	}
	return numberedNode("name", t.table.slot(variableSlot, name))
}

func (t *translator) literal(x js.LiteralExpr) *tree {
	text := string(x.Data)
	switch x.TokenType {
	case js.ThisToken:
		return numberedNode("name", t.table.slot(variableSlot, "this"))
	case js.NullToken:
		return node("null")
	case js.TrueToken:
		return numberedNode("boolean", 1)
	case js.FalseToken:
		return node("boolean")
	case js.StringToken:
		return t.text(text[1 : len(text)-1])
	case js.RegExpToken:
		end := strings.LastIndexByte(text, '/')
		out := textNode("regexp", text[1:end])
		out.Segment = text[end+1:]
		return out
	}
	if !js.IsNumeric(x.TokenType) {
		return t.engineOnly(text + " runs other code")
	}
	if len(text) > 1 && text[0] == '0' && '0' <= text[1] && text[1] <= '9' {
		t.err = errors.New("the expression has a number that starts with 0; leave that out, or write 0o for octal")
	}
	if digits, isBig := strings.CutSuffix(strings.ReplaceAll(text, "_", ""), "n"); isBig {
		return textNode("bigint", digits)
	}
	return textNode("number", strings.ReplaceAll(text, "_", ""))
}

func (t *translator) text(escaped string) *tree {
	out := node("string")
	var err error
	if out.Text, err = unescape(escaped); err != nil {
		t.err = err
	}
	return out
}

func (t *translator) dot(x *js.DotExpr) *tree {
	out := node("get", t.link(x.X))
	if private, is := x.Y.(*js.Var); is {
		out.Op, out.N = "private", t.table.slot(privateSlot, string(private.Name()))
	} else if name := source(x.Y); strings.Contains(name, `\`) {
		out.Of = append(out.Of, t.text(name))
	} else {
		out.Of = append(out.Of, textNode("string", name))
	}
	out.Optional, out.Segment = x.Optional, segment(x.X)
	return out
}

func (t *translator) index(x *js.IndexExpr) *tree {
	out := node("get", t.link(x.X), t.value(x.Y))
	out.Optional, out.Segment = x.Optional, segment(x.X)
	if name, is := x.X.(*js.Var); is && string(name.Name()) == "args" && out.Of[0].Op == "name" && out.Of[1].Op == "number" && !x.Optional {
		if _, err := strconv.ParseUint(source(x.Y), 10, 8); err == nil {
			return numberedNode("parameter", t.table.slot(parameterSlot, source(x.Y)), out)
		}
	}
	return out
}

func (t *translator) call(x *js.CallExpr) *tree {
	out := node("call", t.link(x.X))
	if out.Of[0].Op == "chain" {
		return t.engineOnly("a call of an optional chain in parentheses is left to the engine")
	}
	out.Optional, out.Segment = x.Optional, segment(x.X)
	for _, arg := range x.Args.List {
		out.Of = append(out.Of, t.item(arg.Value, arg.Rest))
	}
	return out
}

func (t *translator) item(x js.IExpr, spread bool) *tree {
	if spread {
		t.prefersEngine = true
		return node("spread", t.value(x))
	}
	return t.value(x)
}

func (t *translator) unary(x *js.UnaryExpr) *tree {
	switch x.Op {
	case js.TypeofToken:
		return node("typeof", t.value(x.X))
	case js.NotToken, js.BitNotToken, js.VoidToken, js.PosToken, js.NegToken:
		return textNode("unary", x.Op.String(), t.value(x.X))
	case js.DeleteToken:
	default:
		t.checkTarget(x.X, false)
	}
	return t.engineOnly(x.Op.String() + " changes the program's data")
}

func (t *translator) binary(x *js.BinaryExpr) *tree {
	switch op := x.Op.String(); x.Op {
	case js.AndToken, js.OrToken, js.NullishToken:
		return node(op, t.value(x.X), t.value(x.Y))
	case js.EqEqToken, js.EqEqEqToken, js.NotEqToken, js.NotEqEqToken, js.LtEqToken, js.GtEqToken:
	default:
		if strings.HasSuffix(op, "=") {
			t.checkTarget(x.X, op == "=")
			return t.engineOnly("an assignment changes the program's data (to compare, write ===)")
		}
	}
	if name, is := x.X.(*js.Var); is && name.Name()[0] == '#' {
		return t.engineOnly("a test for a #private member is left to the engine")
	}
	return textNode("binary", x.Op.String(), t.value(x.X), t.value(x.Y))
}

func (t *translator) checkTarget(x js.IExpr, patterns bool) {
	switch x := x.(type) {
	case *js.Var, *js.DotExpr, *js.IndexExpr:
		return
	case *js.GroupExpr:
		t.checkTarget(x.X, false)
		return
	case *js.ArrayExpr, *js.ObjectExpr:
		if patterns {
			return
		}
	}
	t.err = errors.New("the expression assigns to what is no variable or property; to compare, write ===")
}

func (t *translator) template(x *js.TemplateExpr) *tree {
	if x.Tag != nil {
		return t.engineOnly("a tagged template calls its tag")
	}
	out := node("template")
	for _, part := range x.List { // `…${ or }…${
		out.Of = append(out.Of, t.text(string(part.Value[1:len(part.Value)-2])), t.value(part.Expr))
	}
	out.Of = append(out.Of, t.text(string(x.Tail[1:len(x.Tail)-1])))
	return out
}

func (t *translator) object(x *js.ObjectExpr) *tree {
	out := node("object")
	for _, property := range x.List {
		var key *tree
		switch name := property.Name; {
		case name == nil || property.Init != nil || !name.IsComputed() && strings.Contains(string(name.Literal.Data), "__proto__"):
			return t.engineOnly("an object literal with a spread, a method or a prototype can run other code")
		case name.IsComputed():
			key = t.value(name.Computed)
		case name.Literal.TokenType == js.IdentifierToken:
			key = t.text(string(name.Literal.Data))
		default:
			key = t.literal(name.Literal)
		}
		out.Of = append(out.Of, key, t.value(property.Value))
	}
	return out
}

func (t *translator) arrow(x *js.ArrowFunc) *tree {
	const refusal = "only an arrow function with plain parameters and one expression is known to change nothing"
	t.prefersEngine = true
	if x.Async || x.Params.Rest != nil || len(x.Body.List) != 1 {
		return t.engineOnly(refusal)
	}
	outer := t.locals
	defer func() { t.locals = outer }()
	for _, parameter := range x.Params.List {
		name, is := parameter.Binding.(*js.Var)
		if !is || parameter.Default != nil {
			return t.engineOnly(refusal)
		}
		t.locals = append(slices.Clip(t.locals), string(name.Name()))
	}
	body, is := x.Body.List[0].(*js.ReturnStmt)
	if !is || body.Value == nil {
		return t.engineOnly(refusal)
	}
	return numberedNode("arrow", len(x.Params.List), t.value(body.Value))
}

func source(x js.INode) string {
	var out strings.Builder
	x.JS(&out)
	return out.String()
}

// segment names the last part of a path: b, [1] or get().
func segment(x js.IExpr) string {
	const longest = 80
	var text string
	switch x := x.(type) {
	case *js.DotExpr:
		text = source(x.Y)
	case *js.IndexExpr:
		text = "[" + source(x.Y) + "]"
	case *js.CallExpr:
		text = segment(x.X) + "()"
	default:
		text = source(x)
	}
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// segments counts the links of a plain path from a variable, and gives -1 for anything else.
func (t *tree) segments() int {
	if t.Op == "name" || t.Op == "parameter" {
		return 0
	}
	links := 1
	switch {
	case t.Op == "chain" || t.Op == "call" && len(t.Of) == 1 && t.Of[0].Op == "get":
		links = 0
	case t.Op != "get" && t.Op != "private":
		return -1
	}
	if before := t.Of[0].segments(); before >= 0 {
		return before + links
	}
	return -1
}
