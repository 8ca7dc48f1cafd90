// Package render turns values in a JVM into bounded trees. It runs no target code.
package render

import (
	"errors"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// Contents names the field under which a tree shows the elements or entries of a collection that has fields of its
// own as well.
const Contents = "[contents]"

// The characters that strings which are read side by side may have in all, and the least that each is left with.
const (
	sharedText = 2_000_000
	leastText  = 100
)

// TextShare is the limit for each of a number of strings. Without it the limits of length and of breadth would multiply.
func TextShare(maxStrLen, strings int) int {
	return min(maxStrLen, max(leastText, sharedText/max(1, strings)))
}

// Tree reads a value down to the limits. It never fails: a node that cannot be read says why in its Note.
func Tree(r *mirror.Reader, value jdwp.Value, limits capture.Limits) capture.Value {
	return (&builder{r: r, limits: limits}).build(value)
}

// Shallow is Tree, but a plain object shows only its direct fields.
func Shallow(r *mirror.Reader, value jdwp.Value, limits capture.Limits) capture.Value {
	return (&builder{r: r, limits: limits, shallow: true}).build(value)
}

// Unreadable stands for a value that could not be fetched.
func Unreadable(typeName string, err error) capture.Value {
	return capture.Value{Kind: capture.KindUnexpanded, Type: typeName, Text: "<unreadable>", Note: reason(err)}
}

func reason(err error) string {
	if errors.Is(err, jdwp.ErrInvalidObject) {
		return "it was garbage collected before it could be read"
	}
	return err.Error()
}

// builder spends the node budget level by level, as capture.Value.Within does, so that shallow members stay.
type builder struct {
	r         *mirror.Reader
	limits    capture.Limits
	shallow   bool
	nodesLeft int
}

// node is a place in the tree that is still to be filled.
type node struct {
	out    *capture.Value
	value  jdwp.Value
	parent *node
	shape  *Shape
	fields []Member
}

func (b *builder) build(value jdwp.Value) capture.Value {
	if value.IsNull() {
		return capture.Value{Kind: capture.KindNull, Type: "Object"}
	}
	var root capture.Value
	b.nodesLeft = b.limits.MaxRenderNodes - 1
	b.fill([]*node{{out: &root, value: value}}, 0)
	return root
}

// fill reads one level and those below it. Strings have no members, so the next level does not wait for them.
func (b *builder) fill(level []*node, depth int) {
	var texts, others []*node
	for _, n := range level {
		switch {
		case n.shape == nil && n.value.Object() == 0:
			*n.out = Primitive(n.value)
		case n.value.Tag == jdwp.TagString:
			texts = append(texts, n)
		default:
			others = append(others, n)
		}
	}
	b.r.Each(len(texts)+1, func(i int) {
		if i < len(texts) {
			b.describe(texts[i], depth, len(texts))
			return
		}
		b.r.Each(len(others), func(i int) { b.describe(others[i], depth, len(others)) })
		if next := b.expand(others, depth); len(next) > 0 {
			b.fill(next, depth+1)
		}
	})
}

func (b *builder) describe(n *node, depth, among int) {
	if n.shape == nil {
		if n.markCycle(n.value.Object()) {
			return
		}
		n.shape = Describe(b.r, n.value, TextShare(b.limits.MaxStrLen, among))
		if n.shape.Proxied && n.markCycle(n.shape.Object) {
			return
		}
	}
	*n.out = n.shape.Value
	if b.shallow && depth == 0 && n.shape.Sequence == nil {
		b.limits.MaxDepth = min(b.limits.MaxDepth, 1)
	}
	if depth >= b.limits.MaxDepth || b.nodesLeft <= 0 || n.shape.fields == nil && n.shape.Sequence == nil {
		n.shape = nil // most of a wide tree is leaves, and a shape is larger than its value
		return
	}
	if n.shape.fields == nil {
		return
	}
	var err error
	if n.fields, err = n.shape.Fields(); err != nil {
		addNote(n.out, reason(err))
		n.shape = nil
	}
}

func (n *node) markCycle(object jdwp.ObjectID) bool {
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.shape.Object == object {
			*n.out, n.shape = ancestor.shape.Value, nil
			n.out.Text = "<cycle> <" + n.out.Type + "@" + n.out.ID + ">"
			return true
		}
	}
	return false
}

// expand shares what is left of the budget among a level, in order, and reads the members that it pays for.
func (b *builder) expand(level []*node, depth int) []*node {
	var reads []func() []*node
	for _, n := range level {
		if n.shape == nil || depth >= b.limits.MaxDepth || b.nodesLeft <= 0 {
			continue
		}
		switch {
		case n.shape.fields != nil:
			reads = append(reads, b.planFields(n))
		case n.shape.Sequence != nil:
			reads = append(reads, b.planSequence(n))
		}
	}
	children := make([][]*node, len(reads))
	b.r.Each(len(reads), func(i int) { children[i] = reads[i]() })
	var next []*node
	for _, some := range children {
		next = append(next, some...)
	}
	return next
}

func (b *builder) planFields(n *node) func() []*node {
	members := n.fields
	if n.shape.Sequence != nil {
		members = append([]Member{{Name: Contents}}, members...)
	}
	n.out.Kind, n.out.Total, n.out.Sized = capture.KindObject, len(members), false
	members = members[:max(0, min(len(members), b.limits.MaxFields, b.nodesLeft))]
	b.nodesLeft -= len(members)
	return func() (children []*node) {
		if len(members) == 0 {
			return nil
		}
		n.out.Fields = make([]capture.Field, len(members))
		values, errs := ReadMembers(b.r, n.shape.Object, members)
		for i, member := range members {
			n.out.Fields[i].Name = member.Name
			child := &node{out: &n.out.Fields[i].Value, value: values[i], parent: n}
			if errs[i] != nil {
				*child.out = Unreadable(member.DeclaredType(), errs[i])
				continue
			}
			if i == 0 && n.shape.Sequence != nil {
				child.shape = &Shape{Value: n.shape.Value, Object: n.shape.Object, Sequence: n.shape.Sequence}
			}
			children = append(children, child)
		}
		return children
	}
}

func (b *builder) planSequence(n *node) func() []*node {
	sequence, nodesEach := n.shape.Sequence, 1
	n.out.Kind, n.out.Total, n.out.Sized = capture.KindArray, sequence.Size, false
	if sequence.IsMap() {
		n.out.Kind, nodesEach = capture.KindMap, 2
	}
	count := max(0, min(sequence.Size, b.limits.MaxCollSize, b.nodesLeft/nodesEach))
	if sequence.Uncounted {
		count = min(count, sequence.Size-1) // so that it still shows as cut
	}
	b.nodesLeft -= count * nodesEach
	return func() []*node {
		entries, err := sequence.Page(0, count)
		if err != nil {
			addNote(n.out, reason(err))
		}
		return n.adopt(entries)
	}
}

func (n *node) adopt(entries []layout.Entry) (children []*node) {
	if len(entries) == 0 {
		return nil
	}
	if n.out.Kind == capture.KindArray {
		n.out.Elements = make([]capture.Value, len(entries))
		for i, entry := range entries {
			children = append(children, &node{out: &n.out.Elements[i], value: entry.Key, parent: n})
		}
		return children
	}
	n.out.Entries = make([]capture.Entry, len(entries))
	for i, entry := range entries {
		children = append(children,
			&node{out: &n.out.Entries[i].Key, value: entry.Key, parent: n},
			&node{out: &n.out.Entries[i].Value, value: entry.Value, parent: n})
	}
	return children
}

func addNote(value *capture.Value, note string) {
	if value.Note != "" {
		note = value.Note + "; " + note
	}
	value.Note = note
}
