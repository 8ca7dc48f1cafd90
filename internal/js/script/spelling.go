package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/tandem-debug/tandem/internal/js/sourcemap"
)

// Spellings tells how the generated code at an offset spells the names of its source, where the two differ: as another
// name or as a property of one. "" says that the name must not be read, since it would give another variable's value.
func (s *Script) Spellings(offset int, m *sourcemap.Map) map[string]string {
	o := s.originAt(offset, m)
	if o == nil {
		return nil
	}
	spellings := map[string]string{}
	innermost := s.scopeAt(offset)
	offer := func(name, spelling string, root *Variable) {
		if _, taken := spellings[name]; taken {
			return
		}
		if spellings[name] = spelling; root != nil && innermost.lookup(root.Name) != root {
			spellings[name] = ""
		}
	}
	var others []string
	for in := innermost; in != nil; in = in.parent {
		for _, v := range slices.SortedStableFunc(slices.Values(in.variables), func(a, b *Variable) int {
			return s.homeOf(b, offset) - s.homeOf(a, offset)
		}) {
			name, relation := o.declaration(v)
			if relation == own && !s.isAway(v, name, offset) {
				offer(name, v.Name, v)
				if isLowered(v, name) && offset < v.Ready && spellings[name] == v.Name {
					spellings[name] = "" // it is undefined, or left from a loop's last round
				}
			}
			if relation == foreign || relation == own && name != v.Name {
				others = append(others, v.Name)
			} else if relation == unknown && o.mentions(v.Name) && len(o.aliases[v]) == 0 && in.parent != nil {
				offer(v.Name, v.Name, v)
			}
		}
		for _, v := range in.variables {
			for _, a := range o.aliases[v] {
				offer(a.name, a.spelling, v)
			}
		}
	}
	for _, a := range o.aliases[nil] {
		offer(a.name, a.spelling, nil)
	}
	for _, name := range others {
		offer(name, "", nil)
	}
	for name, spelling := range spellings {
		if name == spelling {
			delete(spellings, name)
		}
	}
	return spellings
}

// SourceName returns what a variable is called in the source of the code at an offset. It has no name there if a
// compiler made it up, or if it belongs to another file of a bundle and is not imported.
func (s *Script) SourceName(v *Variable, offset int, m *sourcemap.Map) (string, bool) {
	o := s.originAt(offset, m)
	if o == nil {
		return v.Name, true
	}
	name, relation := o.declaration(v)
	if relation == own {
		return name, !s.isAway(v, name, offset)
	}
	for _, a := range o.aliases[v] {
		if a.spelling == v.Name {
			return a.name, true
		}
	}
	return v.Name, relation == unknown && o.mentions(v.Name)
}

// homeOf returns the start of the block in which a var is declared, or -1 if the offset is outside it. For old
// engines, compilers turn the variables of a function's blocks into vars, with a number added where names clash.
func (s *Script) homeOf(v *Variable, offset int) int {
	if v.Kind != Var {
		return 0
	}
	home := s.StatementAt(v.Declared)
	if !home.IsLoop() {
		home = home.Parent
	}
	switch {
	case home == nil:
		return 0
	case home.Holds(offset):
		return home.Start
	}
	return -1
}

// isAway reports whether a var stands for a block's variable, and the offset is outside that block.
func (s *Script) isAway(v *Variable, name string, offset int) bool {
	return isLowered(v, name) && s.homeOf(v, offset) < 0
}

func isLowered(v *Variable, name string) bool {
	return v.Kind == Var && v.Name != name && strings.Contains(v.Name, name)
}

// FunctionName returns what a function is called in its source.
func (s *Script) FunctionName(f *Function, m *sourcemap.Map) string {
	if o := s.originAt(f.NameAt, m); o != nil && f.Name != "" {
		if w, ok := o.wordAt(f.NameAt); ok && w.stands(f.Name) {
			return w.name
		}
	}
	return f.Name
}

// origin is what a script's map tells of the names in one source.
type origin struct {
	script *Script
	originKey
	text  *Text           // nil if the source cannot be read
	words map[string]bool // all that look like names in it
	// aliases are the source's names for what it does not declare as variables, by the variable that leads to them.
	aliases map[*Variable][]alias
}

type originKey struct {
	m      *sourcemap.Map
	source int
}

type alias struct{ name, spelling string }

func (s *Script) originAt(offset int, m *sourcemap.Map) *origin {
	if m == nil {
		return nil
	}
	at, ok := m.Near(s.Position(offset))
	if !ok {
		return nil
	}
	key := originKey{m, at.Source}
	if known, ok := s.origins.Load(key); ok {
		return known.(*origin)
	}
	o := &origin{script: s, originKey: key, aliases: map[*Variable][]alias{}}
	if text, ok := m.Text(at.Source); ok {
		o.text, o.words = NewText(text), map[string]bool{}
		for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !continuesName(c) }) {
			o.words[word] = true
		}
	}
	o.findAliases()
	s.origins.Store(key, o)
	return o
}

func (o *origin) mentions(name string) bool { return o.text == nil || o.words[name] }

// word is a name in a source.
type word struct {
	name string
	// told says that the map gives the name. Else it is just what stands at the place, in a file that may have changed.
	told bool
	// after is the source's text from the name's end on.
	after string
}

// wordAt returns the name that the code at an offset was made from, if a mapping of this source starts just there.
func (o *origin) wordAt(offset int) (w word, ok bool) {
	at, ok := o.m.Original(o.script.Position(offset))
	// esbuild maps the first word of a line from its indent on.
	if !ok || at.Source != o.source || strings.TrimLeft(o.script.text[min(o.script.Offset(at.Generated), offset):offset], " \t") != "" {
		return w, false
	}
	if o.text != nil {
		start := o.text.Offset(at.Original)
		before := o.text.text[:start]
		if js.IsIdentifierEnd([]byte(before[max(start-1, 0):])) || strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...") {
			return w, false
		}
		w.name = leadingName(o.text.text[start:])
		w.after = o.text.text[start+len(w.name):]
	}
	if at.Name != "" && (o.text == nil || at.Name == w.name) {
		w.name, w.told = at.Name, true
	}
	return w, isIdentifier(w.name) && !js.IsReservedWord(js.Keywords[w.name]) && w.name != "let" && w.name != "async"
}

// numbered is what compilers add to a name to tell it from a namesake.
var numbered = regexp.MustCompile(`^[_$]?\d+$`)

// stands reports whether a generated name stands for the word.
func (w word) stands(generated string) bool {
	suffix, ok := strings.CutPrefix(generated, w.name)
	return w.told || ok && (suffix == "" || numbered.MatchString(suffix))
}

// relation is what a generated variable is to a source.
type relation int

const (
	// unknown is a compiler's own variable, or any where the map is too coarse to tell.
	unknown relation = iota
	own
	foreign
)

func (o *origin) declaration(v *Variable) (name string, _ relation) {
	if w, ok := o.wordAt(v.Declared); ok && w.stands(v.Name) {
		// "items_1 = items" is a copy that tsc makes for a loop.
		if v.Kind == Var && v.Name != w.name && o.script.text[v.Declared:max(v.Declared, v.Ready)] == v.Name+" = "+w.name {
			return "", unknown
		}
		return w.name, own
	}
	if at, ok := o.m.Original(o.script.Position(v.Declared)); ok && at.Source != o.source {
		return "", foreign
	}
	return "", unknown
}

// findAliases goes through the source's uses of names for those of imports and exports.
func (o *origin) findAliases() {
	seen := map[*Variable]map[string]bool{}
	for _, r := range o.script.references {
		w, ok := o.wordAt(r.start)
		if !ok || r.declares {
			continue
		}
		root := o.script.Lookup(r.name, r.start)
		if seen[root][w.name] {
			continue
		}
		if spelling := o.spellingOf(w, r, root); spelling != "" {
			if seen[root] == nil {
				seen[root] = map[string]bool{}
			}
			seen[root][w.name] = true
			o.aliases[root] = append(o.aliases[root], alias{w.name, spelling})
		}
	}
}

// spellingOf returns what a use of a word has become, or "" if it is a plain use of a variable of the source.
func (o *origin) spellingOf(w word, r reference, root *Variable) string {
	if root == nil {
		if r.name == "exports" && r.member == w.name {
			return r.name + "." + r.member
		}
		return ""
	}
	name, relation := o.declaration(root)
	// A bundler makes "b" of "a.b" where a is a whole module. Then a has no spelling.
	next := leadingName(strings.TrimPrefix(w.after, "."))
	switch {
	case relation == own && name == w.name:
	case relation == foreign && (next == "" || next == r.member):
		return r.name
	case r.member == "" || r.name == w.name || relation == foreign:
	case r.member == w.name && (relation == unknown || isNamespace(root)), relation == unknown && o.imports(r.member, w.name):
		return r.name + "." + r.member
	}
	return ""
}

// isNamespace knows TypeScript's "(function (N) { ... })(N || (N = {}))".
func isNamespace(v *Variable) bool {
	return v.Kind == Parameter && len(v.Function.Params) == 1 && v.scope.parent.lookup(v.Name) != nil
}

// imports reports whether the source gives an export of another module a name of its own.
func (o *origin) imports(export, name string) bool {
	form := regexp.QuoteMeta(export) + `\s+as`
	if export == "default" {
		form = `(?:default\s+as|import)`
	}
	pattern, err := regexp.Compile(`[\s{,;]` + form + `\s+` + regexp.QuoteMeta(name) + `[\s,}]`)
	return err == nil && o.text != nil && pattern.MatchString(" "+o.text.text)
}

func continuesName(c rune) bool { return c != '\\' && js.IsIdentifierContinue([]byte(string(c))) }

func leadingName(text string) string {
	if end := strings.IndexFunc(text, func(c rune) bool { return !continuesName(c) }); end >= 0 {
		return text[:end]
	}
	return text
}

func isIdentifier(text string) bool {
	return text != "" && leadingName(text) == text && js.IsIdentifierStart([]byte(text))
}

// startsWithName reports whether a variable's name follows on the same line.
func startsWithName(text string) bool {
	name := leadingName(strings.TrimLeft(text, " \t"))
	return isIdentifier(name) && !js.IsReservedWord(js.Keywords[name])
}
