package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/target"
)

// maxVariables bounds a frame's list. A bundle's module scope can have thousands.
const maxVariables = 500

// wrapperParameters are what Node.js passes to each CommonJS module.
var wrapperParameters = []string{"exports", "require", "module", "__filename", "__dirname"}

// visible lists a frame's names as the source has them: its own, outermost block first, and those of the scopes around it.
func (s *Stop) visible(ctx context.Context, frame Frame) (own, outer []string, err error) {
	scopes := slices.DeleteFunc(slices.Clone(frame.Scopes), func(scope Scope) bool { return scope.Type == "global" || scope.Type == "with" })
	objects := make([]remoteObject, len(scopes))
	for i, scope := range scopes {
		objects[i].ObjectID = scope.ObjectID
	}
	var lists [][]string
	answer, err := s.invokeWith(ctx, "scopeNames", objects...)
	if err == nil {
		err = answer.decode(&lists)
	}
	if err != nil {
		return nil, nil, err
	}
	original := map[string]string{}
	for name, spelt := range frame.Names.Spellings {
		if earlier, taken := original[spelt]; !taken || name < earlier {
			original[spelt] = name
		}
	}
	seen, isOwn := map[string]bool{}, true
	for i, list := range lists[:min(len(lists), len(scopes))] {
		isWrapper := !slices.ContainsFunc(wrapperParameters, func(name string) bool { return !slices.Contains(list, name) })
		var names, wrapper []string
		for _, generated := range list {
			name, renamed := original[generated]
			if _, meansAnother := frame.Names.Spellings[generated]; !renamed && meansAnother {
				continue
			} else if !renamed {
				name = generated
			}
			switch {
			case seen[name] || !isIdentifier(name):
			case isWrapper && slices.Contains(wrapperParameters, name):
				wrapper = append(wrapper, name)
			default:
				names = append(names, name)
			}
			seen[name] = true
		}
		kind := scopes[i].Type
		if isOwn = isOwn && kind != "closure"; isOwn {
			own = append(names, own...)
		} else {
			outer = append(outer, names...)
		}
		outer = append(outer, wrapper...)
		isOwn = isOwn && (kind == "block" || kind == "catch")
	}
	return own, outer, nil
}

// Variables returns this, the parameters and the locals. Those of outer scopes are the members of one more, [closure].
// V8's scope objects only give the names, since they are copies that an assignment does not reach.
func (s *Stop) Variables(ctx context.Context, frame Frame, how target.Reading) (scope target.Scope, err error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	own, outer, err := s.visible(ctx, frame)
	if err != nil {
		return scope, err
	}
	own = slices.Insert(slices.DeleteFunc(own, func(name string) bool {
		_, absent := frame.Names.spell(name)
		return absent != ""
	}), 0, "this")
	all := slices.Concat(own, outer)
	if len(all) > maxVariables {
		scope.Note = fmt.Sprintf("%d more variables are not listed; evaluate them by name", len(all)-maxVariables)
		all = all[:maxVariables]
	}
	var slots table
	for _, name := range all {
		slots.slot(variableSlot, name)
	}
	listing := frame.Names
	listing.Known = nil // no hints are needed
	reader, infos := slots.reader(listing)
	rows, err := s.ask(ctx, frame.ID, how, "variables", plan{Slots: infos, Paths: all, Reading: readingOf(how)}, len(own), code(reader))
	scope.Variables = variablesOf(rows)
	return scope, err
}

// Complete lists what can stand at column, counted in UTF-16 units. It runs none of the program's code.
func (s *Stop) Complete(ctx context.Context, frame Frame, text string, column int) ([]target.Completion, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	owner, prefix, dotted := beforeCursor(text, column)
	var out []target.Completion
	add := func(name, kind string) {
		if strings.HasPrefix(name, prefix) && !slices.ContainsFunc(out, func(c target.Completion) bool { return c.Name == name }) {
			out = append(out, target.Completion{Name: name, Kind: kind, Replaces: len(unitsOf(prefix))})
		}
	}
	var texts []string
	if dotted {
		if texts = []string{owner}; CheckExpression(owner) != nil {
			return nil, nil
		}
	} else {
		own, outer, err := s.visible(ctx, frame)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(own, []string{"this"}, outer) {
			add(name, "variable")
		}
		if prefix == "" {
			return out, nil
		}
	}
	p, err := s.plan(ctx, frame, texts, target.Reading{})
	if err != nil {
		return nil, err
	}
	var members [][2]string
	if err := s.bounded(ctx, frame.ID, 0, &members, "complete", p, prefix, p.reader); err != nil {
		return nil, err
	}
	slices.SortStableFunc(members, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	for _, member := range members {
		add(member[0], member[1])
	}
	return out, nil
}

// beforeCursor finds the word that is being typed, and the path before its dot.
func beforeCursor(text string, column int) (owner, prefix string, dotted bool) {
	for at, r := range text {
		if column -= len(unitsOf(string(r))); column < 0 {
			text = text[:at]
			break
		}
	}
	inName := func(r rune) bool { return isIdentifier("_" + string(r)) }
	before := strings.TrimRightFunc(text, inName)
	prefix = text[len(before):]
	if before, dotted = strings.CutSuffix(before, "."); !dotted || strings.HasSuffix(before, "..") {
		return "", prefix, false
	}
	before = strings.TrimSuffix(before, "?")
	open, next := 0, '.'
	rest := strings.TrimRightFunc(before, func(r rune) (inPath bool) {
		switch r {
		case ')', ']':
			open++
			inPath = true
		case '(', '[':
			open--
			inPath = open >= 0
		default:
			inPath = open > 0 || r == '.' || r == '#' || r == '?' && next == '.' || inName(r)
		}
		next = r
		return inPath
	})
	return strings.TrimLeft(before[len(rest):], "."), prefix, true
}
