package source

import "slices"

// extent is the lines of a method or, without a name, of a type.
type extent struct {
	name        string
	first, last int
}

func (e extent) holds(line int) bool { return e.first <= line && line <= e.last }

// notMethods are the words that are followed by brackets and a block without declaring anything.
var notMethods = []string{"if", "for", "while", "switch", "catch", "synchronized", "try"}

// outliner finds methods and types among tokens. It is no parser, and needs only the brackets to be in order.
type outliner struct {
	*Text
	tokens  []token
	partner []int // of each bracket
}

// outline leaves the text without extents when its brackets do not pair, as in the middle of an edit.
func (t *Text) outline(tokens []token) {
	o := outliner{t, tokens, make([]int, len(tokens))}
	var open []int
	for i, token := range tokens {
		switch token.text {
		case "(", "{":
			open = append(open, i)
		case ")", "}":
			if len(open) == 0 || (tokens[open[len(open)-1]].text == "(") != (token.text == ")") {
				return
			}
			o.partner[i], o.partner[open[len(open)-1]], open = open[len(open)-1], i, open[:len(open)-1]
		}
	}
	if t.outlined = len(open) == 0; !t.outlined {
		return
	}
	for i, token := range tokens {
		switch {
		case token.text == "@":
			t.lines[token.line] = header
		case o.startsType(i):
			o.addType(i)
		case t.kotlin && token.text == "fun":
			o.addFunction(i)
		case !t.kotlin && token.text == "(" && o.text(i-2) != "record":
			o.addMethod(i)
		}
	}
}

func (o outliner) text(i int) string {
	if i < 0 || i >= len(o.tokens) {
		return ""
	}
	return o.tokens[i].text
}

func (o outliner) startsType(i int) bool {
	switch o.text(i) {
	case "class", "interface", "enum":
		return o.text(i-1) != "." && o.text(i-1) != ":"
	case "record":
		return !o.kotlin && (o.text(i+2) == "(" || o.text(i+2) == "<")
	case "object":
		return o.kotlin
	}
	return false
}

// skipTo returns the first token from i, outside brackets, that is a stop or closes the brackets around i.
func (o outliner) skipTo(i int, stops ...string) int {
	for ; i < len(o.tokens)-1 && o.text(i) != ")" && o.text(i) != "}"; i++ {
		if slices.Contains(stops, o.text(i)) && o.text(i-1) != ":" { // as in Foo::class
			break
		}
		if o.text(i) == "(" || o.text(i) == "{" {
			i = o.partner[i]
		}
	}
	return min(i, len(o.tokens)-1)
}

func (o outliner) addType(keyword int) {
	body := o.skipTo(keyword+1, "{", ";", "fun", "class")
	last := o.tokens[body].line
	if o.text(body) == "{" {
		o.extents = append(o.extents, extent{first: o.tokens[keyword].line, last: o.tokens[o.partner[body]].line})
	} else {
		last = o.tokens[max(keyword, body-1)].line
	}
	for line := o.tokens[keyword].line; line <= last; line++ {
		if o.lines[line] == code {
			o.lines[line] = header
		}
	}
}

// addMethod takes "name(…) {" and "name(…) throws … {". An anonymous class looks alike, and counts as a type.
func (o outliner) addMethod(parameters int) {
	body := o.partner[parameters] + 1
	if o.text(body) == "throws" || o.text(body) == "[" && o.text(body+1) == "]" {
		body = o.skipTo(body, "{", ";")
	}
	name := o.text(parameters - 1)
	if o.text(body) != "{" || name == "" || slices.Contains(notMethods, name) {
		return
	}
	if before := o.text(parameters - 2); name == ">" || before == "new" || before == "." {
		name = ""
	}
	o.extents = append(o.extents, extent{name, o.tokens[parameters-1].line, o.tokens[o.partner[body]].line})
}

// addFunction ends a function whose body is an expression where the next declaration begins.
func (o outliner) addFunction(keyword int) {
	parameters := o.skipTo(keyword+1, "(", "{", "interface")
	for o.text(parameters) == "(" && o.text(o.partner[parameters]+1) == "." { // a receiver in brackets
		parameters = o.skipTo(o.partner[parameters]+1, "(", "{")
	}
	if o.text(parameters) != "(" || parameters == keyword+1 {
		return
	}
	next := []string{"fun", "val", "var", "class", "interface", "init", "constructor", "companion"}
	end := o.skipTo(parameters, append(next, "{", "=")...)
	if o.text(end) == "{" {
		end = o.partner[end]
	} else if end = o.skipTo(end, next...); end < len(o.tokens)-1 {
		end--
	}
	o.extents = append(o.extents, extent{o.text(parameters - 1), o.tokens[keyword].line, o.tokens[end].line})
}
