// Package sourcemap reads source maps of version 3 (ECMA-426), and leads from generated JavaScript to its sources and back.
package sourcemap

import (
	"cmp"
	"slices"
	"sort"
	"sync"
)

// Position counts lines and columns from 0, and columns in UTF-16 units, as maps and V8 do.
type Position struct{ Line, Column int }

// Compare orders positions as they stand in a text.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}

// Mapping says where the generated code from one position on came from.
type Mapping struct {
	Generated Position
	// Source is an index of Map.Sources.
	Source   int
	Original Position
	// Name is the identifier that stood at Original, if the map tells.
	Name string
}

// Source is one file that went into the generated code.
type Source struct {
	// Name is as the map writes it, with the sourceRoot.
	Name string
	// URL is Name resolved against the map's own address.
	URL string
	// Content is the text that was compiled, or nil if the map has none.
	Content *string
}

// Map is a source map. It does not change, and is safe for concurrent use.
type Map struct {
	Sources []Source

	base     string
	names    []string
	segments []segment // in generated order

	indexOnce  sync.Once
	byOriginal []int32 // indexes of segments, by source, original line and generated order
}

// segment has the source none where generated code comes from no source.
type segment struct {
	line, column                         int32
	source, originalLine, originalColumn int32
	name                                 int32
}

const none = -1

func (s segment) generated() Position { return Position{int(s.line), int(s.column)} }

func (m *Map) mapping(s segment) Mapping {
	mapping := Mapping{Generated: s.generated(), Source: int(s.source), Original: Position{int(s.originalLine), int(s.originalColumn)}}
	if s.name != none {
		mapping.Name = m.names[s.name]
	}
	return mapping
}

// Original returns the mapping that covers a generated position: the last on its line that does not start after it.
func (m *Map) Original(generated Position) (Mapping, bool) {
	after := sort.Search(len(m.segments), func(i int) bool { return m.segments[i].generated().Compare(generated) > 0 })
	if after == 0 {
		return Mapping{}, false
	}
	found := m.segments[after-1]
	if int(found.line) != generated.Line || found.source == none {
		return Mapping{}, false
	}
	return m.mapping(found), true
}

// Near is Original, but for a position in a line's indent it returns the line's first mapping.
func (m *Map) Near(generated Position) (Mapping, bool) {
	first := sort.Search(len(m.segments), func(i int) bool { return int(m.segments[i].line) >= generated.Line })
	if first < len(m.segments) && int(m.segments[first].line) == generated.Line {
		generated.Column = max(generated.Column, int(m.segments[first].column))
	}
	return m.Original(generated)
}

// Generated returns the mappings of one line of a source, in generated order.
func (m *Map) Generated(source, line int) (mappings []Mapping) {
	for _, i := range m.from(source, line) {
		s := m.segments[i]
		if int(s.source) != source || int(s.originalLine) != line {
			break
		}
		mappings = append(mappings, m.mapping(s))
	}
	return mappings
}

// NextLine returns the first line of a source, from the given one on, that has mappings.
func (m *Map) NextLine(source, line int) (int, bool) {
	if rest := m.from(source, line); len(rest) > 0 && int(m.segments[rest[0]].source) == source {
		return int(m.segments[rest[0]].originalLine), true
	}
	return 0, false
}

// from returns the index from a source's line on.
func (m *Map) from(source, line int) []int32 {
	m.indexOnce.Do(m.index)
	return m.byOriginal[sort.Search(len(m.byOriginal), func(i int) bool {
		s := m.segments[m.byOriginal[i]]
		return cmp.Or(cmp.Compare(int(s.source), source), cmp.Compare(int(s.originalLine), line)) >= 0
	}):]
}

func (m *Map) index() {
	m.byOriginal = make([]int32, 0, len(m.segments))
	for i, s := range m.segments {
		if s.source != none {
			m.byOriginal = append(m.byOriginal, int32(i))
		}
	}
	slices.SortFunc(m.byOriginal, func(i, j int32) int {
		a, b := &m.segments[i], &m.segments[j]
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.originalLine, b.originalLine), cmp.Compare(i, j))
	})
}
