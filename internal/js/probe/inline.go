package probe

import (
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Library returns the runtime's declarations, for a host that adds its own in their scope.
func Library() string { return library() }

// Inline is a breakpoint whose readers are written into a script. No engine can check them first, and a syntax error
// would break the script, so they hold names alone and the runtime interprets all else.
type Inline struct {
	table     table
	condition *expression
	captures  []*expression
}

// CompileInline compiles a breakpoint's expressions.
func CompileInline(b target.Breakpoint) (*Inline, error) {
	in := &Inline{captures: make([]*expression, len(b.Captures))}
	var err error
	if b.Condition != "" {
		if in.condition, err = in.add(b.Condition); err != nil {
			return nil, fmt.Errorf("the condition: %w", err)
		}
	}
	for i, text := range b.Captures {
		if in.captures[i], err = in.add(text); err != nil {
			return nil, fmt.Errorf("the capture %.80q: %w", text, err)
		}
	}
	return in, nil
}

func (in *Inline) add(text string) (*expression, error) {
	added, err := in.table.add(text)
	if err != nil {
		return nil, err
	}
	if added.Tree == nil {
		return nil, fmt.Errorf("%s, which a probe in a web page cannot do; write a simpler expression", added.Needs)
	}
	added.Native = -1
	return added, nil
}

// Declaration returns the members of a Declaration of types.d.ts, but for its id.
func (in *Inline) Declaration(b target.Breakpoint, how target.Reading) map[string]any {
	// A tree that would rather have been left to the engine is right only below Eval.
	if in.table.hasNative() {
		how.Level = min(how.Level, capture.Getters)
	}
	return params{
		"condition": in.condition, "captures": in.captures, "reading": readingOf(how), "stack": b.Stack,
		"maxHits": b.MaxHits, "maxRate": b.MaxRate, "stops": false, "waits": false,
	}
}

// Reader returns the text of the Reader at one place, its Slots for JSON, and the slots of some further variables.
// refuse says why a name cannot be written there, or "".
func (in *Inline) Reader(names Names, variables []string, refuse func(name string) string) (text string, slots any, numbers []int) {
	all := table{slices.Clone(in.table.slots)}
	for _, name := range variables {
		numbers = append(numbers, all.slot(variableSlot, name))
	}
	names.Privates = append([]string{}, names.Privates...)
	text, infos := "("+slotParameter+","+ownerParameter+")=>", make([]slotInfo, len(all.slots))
	for i, s := range all.slots {
		read, info := "", slotInfo{Name: s.text, Known: slices.Contains(names.Known, s.text)}
		switch s.kind {
		case nativeSlot:
			continue
		case variableSlot:
			if read, info.Absent = names.spell(s.text); info.Absent == "" {
				info.Absent = refuse(read)
			}
			if !info.Known && s.text != "this" {
				info.Hint = names.nearest(s.text)
			}
		default:
			read, info = s.compile(names)
		}
		if infos[i] = info; info.Absent == "" {
			text += fmt.Sprintf("%s===%d?%s:", slotParameter, i, read)
		}
	}
	return text + "0", infos, numbers
}
