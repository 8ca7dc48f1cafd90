package eval

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
)

func (ev evaluator) showResult(v value) (shown capture.Value, err error) {
	switch {
	case v.IsNull():
		shown = capture.Value{Kind: capture.KindNull, Type: "Object"}
	case v.isObject() && ev.Reading.ShallowRoots && ev.isRoot(ev.root):
		shown = render.Shallow(ev.Reader, v.Value, ev.Reading.Limits)
		shown.Secret = ev.isSecret(v.secret)
	default:
		shown, err = ev.show(v, ev.Reading.Limits)
	}
	ev.addNote(v.note)
	ev.addNote(ev.argsHint)
	for _, note := range ev.notes {
		shown.Note = strings.TrimPrefix(shown.Note+"; "+note, "; ")
	}
	return shown, err
}

func (ev evaluator) show(v value, limits capture.Limits) (capture.Value, error) {
	shown, err := ev.showUnmarked(v, limits)
	// Numbers and the like are never masked, so they are not worth judging.
	if shown.Textual || !slices.Contains([]capture.Kind{capture.KindPrimitive, capture.KindEnum, capture.KindNull}, shown.Kind) {
		shown.Secret = err == nil && ev.isSecret(v.secret)
	}
	return shown, err
}

func (ev evaluator) showUnmarked(v value, limits capture.Limits) (capture.Value, error) {
	switch h := v.held.(type) {
	case nil:
		return render.Tree(ev.Reader, v.Value, limits), nil
	case text:
		shown := capture.Value{Kind: capture.KindString, Type: h.className(), Text: mirror.FromUnits(h), Textual: true}
		return shown.Within(limits), nil
	case stream:
		elements, err := h.all(ev)
		if err != nil {
			return capture.Value{}, err
		}
		return ev.show(heldValue(&list{h.className(), elements}), limits)
	case function, comparator, collector:
		return capture.Value{}, ev.onlyInPipelines(v)
	case box:
		shown := render.Primitive(wire(h.Value))
		shown.Type = h.className()
		return shown, nil
	case *entry:
		return ev.showFields(h.className(), []string{"key", "value"}, []value{h.key, h.value}, limits)
	case optional:
		content := nullValue()
		if h.content != nil {
			content = *h.content
		}
		return ev.showFields(h.className(), []string{"value"}, []value{content}, limits)
	}
	c, err := ev.contentsOf(v)
	if err != nil {
		return capture.Value{}, err
	}
	shown := capture.Value{Kind: capture.KindArray, Type: v.held.className()}
	if shown.Total, err = c.size(); err != nil {
		return capture.Value{}, err
	}
	elements, err := c.page(0, min(limits.MaxCollSize, max(1, limits.MaxRenderNodes-1)))
	if err == nil {
		shown.Elements, err = ev.showMembers(elements, limits)
	}
	return shown, err
}

// showMembers shares the limits among the members of something that the debugger holds. They are shown even at
// depth zero, since nobody can ask the JVM for them later.
func (ev evaluator) showMembers(members []value, limits capture.Limits) ([]capture.Value, error) {
	limits.MaxDepth = max(0, limits.MaxDepth-1)
	limits.MaxRenderNodes = max(1, (limits.MaxRenderNodes-1)/max(1, len(members)))
	return mirror.Map(ev.Reader, members, func(member value) (capture.Value, error) {
		if isInterpreted(member) {
			return capture.Value{Kind: capture.KindUnexpanded, Type: member.held.className(), Text: "<not run>"}, nil
		}
		return ev.show(member, limits)
	})
}

func (ev evaluator) showFields(class string, names []string, members []value, limits capture.Limits) (capture.Value, error) {
	values, err := ev.showMembers(members, limits)
	shown := capture.Value{Kind: capture.KindObject, Type: class, Total: len(names)}
	for i, name := range names {
		shown.Fields = append(shown.Fields, capture.Field{Name: name, Value: values[i]})
	}
	return shown, err
}

// heldToString is toString for the collections, entries and optionals that the debugger holds.
func (ev evaluator) heldToString(v value) (value, error) {
	switch h := v.held.(type) {
	case *entry:
		return ev.join([]value{h.key, h.value}, "=", "", "")
	case optional:
		if h.content == nil {
			return stringValue(simpleName(h.className()) + ".empty"), nil
		}
		return ev.join([]value{*h.content}, "", simpleName(h.className())+"[", "]")
	}
	c, err := ev.contentsOf(v)
	if err != nil {
		return value{}, err
	}
	var elements []value
	for page, err := range ev.pages(c) {
		if err != nil {
			return value{}, err
		}
		elements = append(elements, page...)
	}
	return ev.join(elements, ", ", "[", "]")
}

func (ev evaluator) join(parts []value, separator, prefix, suffix string) (value, error) {
	joined, between := text(mirror.Units(prefix)), mirror.Units(separator)
	var secrets []*secrecy
	for page := range slices.Chunk(parts, firstPage) {
		texts, err := ev.computeAll(len(page), func(ev evaluator, i int) (value, error) {
			part, err := ev.stringOf(page[i])
			if err != nil {
				return value{}, err
			}
			units, err := ev.textOf(part)
			return value{held: units, secret: part.secret}, err
		})
		if err != nil {
			return value{}, err
		}
		for _, part := range texts {
			joined = append(append(joined, part.held.(text)...), between...)
			secrets = append(secrets, part.secret)
		}
		if len(joined) > maxText+len(between) {
			return value{}, errLongText
		}
	}
	if len(parts) > 0 {
		joined = joined[:len(joined)-len(between)]
	}
	whole, err := ev.newText(append(joined, mirror.Units(suffix)...))
	whole.secret = ev.anyOf(secrets...)
	return whole, err
}
