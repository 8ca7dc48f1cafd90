package probe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/suggest"
)

// The names that compiled text brings into the program's scope.
const (
	global         = "__tandem"
	slotParameter  = "__ti"
	ownerParameter = "__to"
)

// Names says how the source's names are reached at one place. The zero value reads each as it is written.
type Names struct {
	// Spellings gives the generated code's identifier or dotted path for a name, or "" if it must not be read.
	Spellings map[string]string
	// Dead are generated names that are not initialised yet. V8 before version 12 reads them as undefined.
	Dead []string
	// Droppable are generated names that optimised code may have dropped, and that then read as undefined.
	Droppable []string
	// Withheld are generated names, or this, in whose place V8 would give another value. Each has the reason.
	Withheld map[string]string
	// Known are the names in scope, and Params the function's parameters in order.
	Known, Params []string
	// Privates are the #names of the classes around the place. While it is nil, a #name is read through eval, since
	// one that no class declares would make the whole text a syntax error.
	Privates []string

	// bound gives the text of what is no variable: $return and $exception.
	bound        map[string]string
	secretReturn bool
}

// spell returns the text that reads a name, or why there is none.
func (n Names) spell(name string) (text, absent string) {
	if text, is := n.bound[name]; is {
		return text, ""
	}
	text, renamed := n.Spellings[name]
	if !renamed {
		text = name
	}
	parts := strings.Split(text, ".")
	switch {
	case parts[0] != "this" && !isIdentifier(parts[0]) || slices.ContainsFunc(parts[1:], isNoProperty):
		return "", name + " is not in the compiled code here; build without minifying to read it"
	case n.Withheld[parts[0]] != "":
		return "", name + " cannot be read here: " + n.Withheld[parts[0]]
	case slices.Contains(n.Dead, parts[0]):
		return "", name + " is not initialised yet; read it on a later line"
	}
	return text, ""
}

func isNoProperty(name string) bool {
	return !isIdentifier(name+"_") || name == "" // a keyword can be one
}

func (n Names) hint(name string) string {
	if slices.Contains(n.Known, name) {
		return ": the engine keeps a variable of an outer function only if an inner function uses it"
	}
	return cmp.Or(n.nearest(name), "; a variable of an outer function can be read only if an inner function uses it")
}

func (n Names) nearest(name string) string {
	if near := suggest.NearestBy(name, n.Known, 3, func(known string) string { return known }); len(near) > 0 {
		return "; did you mean " + strings.Join(near, ", ") + "?"
	}
	return ""
}

// expression is Expression of types.d.ts.
type expression struct {
	Tree        *tree  `json:"tree"`
	Needs       string `json:"needs"`
	Native      int    `json:"native"`
	Names       []int  `json:"names"`
	Segments    int    `json:"segments"`
	NamesSecret bool   `json:"namesSecret"`
}

type slotKind int

const (
	variableSlot  slotKind = iota
	privateSlot            // text is a #name
	parameterSlot          // text is its position
	nativeSlot             // text is a whole expression
)

type slot struct {
	kind slotKind
	text string
}

// table numbers what some expressions need from the program's scope. Only that goes into the text that runs there.
type table struct{ slots []slot }

func (t *table) slot(kind slotKind, text string) int {
	at := slices.Index(t.slots, slot{kind, text})
	if at < 0 {
		at, t.slots = len(t.slots), append(t.slots, slot{kind, text})
	}
	return at
}

func (t *table) add(text string) (*expression, error) {
	p, err := parseExpression(text)
	if err != nil {
		return nil, err
	}
	translated := translator{table: t}
	out := &expression{Tree: translated.value(p.root), Native: -1, Names: []int{}, NamesSecret: capture.NamesSecret(text)}
	if translated.err != nil {
		return nil, translated.err
	}
	out.Segments = out.Tree.segments()
	if translated.needs != "" {
		out.Tree, out.Needs, out.Segments = nil, translated.needs, -1
	}
	if out.Tree == nil || translated.prefersEngine {
		out.Native = t.slot(nativeSlot, text)
		for _, name := range p.free {
			out.Names = append(out.Names, t.slot(variableSlot, string(name.Data)))
		}
		if p.usesThis {
			out.Names = append(out.Names, t.slot(variableSlot, "this"))
		}
	}
	return out, nil
}

func (t *table) hasNative() bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.kind == nativeSlot })
}

// slotInfo is Slot of types.d.ts.
type slotInfo struct {
	Name      string `json:"name"`
	Absent    string `json:"absent"`
	Hint      string `json:"hint"`
	Secret    bool   `json:"secret"`
	Known     bool   `json:"known"`
	Droppable bool   `json:"droppable"`
}

// reader returns the text of a Reader for one place, and what the runtime must know of its slots.
func (t *table) reader(names Names) (string, []slotInfo) {
	var out strings.Builder
	out.WriteString("(" + slotParameter + "," + ownerParameter + ")=>")
	infos := make([]slotInfo, len(t.slots))
	for i, s := range t.slots {
		var text string
		if text, infos[i] = s.compile(names); infos[i].Absent == "" {
			fmt.Fprintf(&out, "%s===%d?%s:", slotParameter, i, text)
		}
	}
	return out.String() + "0", infos
}

func (s slot) compile(names Names) (text string, info slotInfo) {
	info.Name = s.text
	switch s.kind {
	case variableSlot:
		text, info.Absent = names.spell(s.text)
		info.Hint, info.Known = names.hint(s.text), slices.Contains(names.Known, s.text)
		info.Droppable = slices.Contains(names.Droppable, text)
		info.Secret = s.text == returnName && names.secretReturn
	case privateSlot:
		text, info.Absent = names.withPrivates(ownerParameter+"."+s.text, []string{s.text})
	case parameterSlot:
		position, _ := strconv.Atoi(s.text)
		if position >= len(names.Params) || names.Params[position] == "" || slices.Contains(names.Known, "args") || slices.Contains(names.Params, "args") {
			return "", slotInfo{Absent: "no such parameter"}
		}
		text, info = slot{variableSlot, names.Params[position]}.compile(names)
		info.Secret = capture.NamesSecret(info.Name)
	case nativeSlot:
		info.Name = ""
		text, info.Absent = names.native(s.text)
	}
	return text, info
}

// native prints an expression from its syntax tree, so that nothing but what the parser understood is in the text.
func (n Names) native(written string) (text, absent string) {
	p, err := parseExpression(written)
	if err != nil {
		return "", err.Error()
	}
	if _, absent = n.spell("this"); p.usesThis && absent != "" {
		return "", absent
	}
	spelt := make([]string, len(p.free))
	for i, name := range p.free {
		if spelt[i], absent = n.spell(string(name.Data)); absent != "" {
			return "", absent
		}
		// The expression's own variable must not hide the one that a name has become.
		root, _, _ := strings.Cut(spelt[i], ".")
		for _, own := range p.names {
			if root != string(name.Data) && string(own.Data) == root && !slices.Contains(p.free, own) {
				own.Data = []byte(global + "_" + root)
			}
		}
	}
	for i, name := range p.free {
		name.Data = []byte(spelt[i])
	}
	return n.withPrivates("("+source(p.root)+")", p.privates)
}

func (n Names) withPrivates(code string, privates []string) (text, absent string) {
	if len(privates) > 0 && n.Privates == nil {
		return "eval(" + literal(unitsOf(code)) + ")", ""
	}
	for _, name := range privates {
		if !slices.Contains(n.Privates, name) {
			return "", name + " can be read only inside its class"
		}
	}
	return code, ""
}

// literal writes one of this package's own values as JavaScript.
func literal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
