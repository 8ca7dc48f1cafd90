package sourcemap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// MaxSize is the most bytes that a map may have.
	MaxSize = 128 << 20
	// maxSegments bounds a map's memory, at 28 bytes each.
	maxSegments = 16 << 20
	maxSources  = 1 << 18

	byteOrderMark = "\ufeff"
	vlqDigits     = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
)

var errTooLarge = fmt.Errorf("the source map is larger than %d MiB; build smaller bundles for debugging", MaxSize>>20)

// document is the JSON of a plain map.
type document struct {
	Version        int       `json:"version"`
	SourceRoot     string    `json:"sourceRoot"`
	Sources        []string  `json:"sources"`
	SourcesContent []*string `json:"sourcesContent"`
	Names          []string  `json:"names"`
	Mappings       *string   `json:"mappings"`
}

// section is a part of an index map. Index maps do not nest.
type section struct {
	Offset struct{ Line, Column int32 } `json:"offset"`
	Map    document                     `json:"map"`
}

// Parse reads a map. Its sources are relative to base: the map's own URL or path, or its script's if it is inline.
func Parse(data []byte, base string) (*Map, error) {
	if len(data) > MaxSize {
		return nil, errTooLarge
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	// A server may put this line first, so that the map cannot be run as a script.
	if bytes.HasPrefix(data, []byte(")]}'")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	var whole struct {
		document
		Sections []section `json:"sections"`
	}
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, fmt.Errorf("the source map is not valid: %w", err)
	}
	if whole.Sections == nil {
		whole.Sections = []section{{Map: whole.document}}
	}
	m := &Map{base: asURL(base)}
	for _, part := range whole.Sections {
		if err := m.add(part); err != nil {
			return nil, fmt.Errorf("the source map is not valid: %w", err)
		}
	}
	inOrder := func(a, b segment) int { return a.generated().Compare(b.generated()) }
	if !slices.IsSortedFunc(m.segments, inOrder) {
		slices.SortStableFunc(m.segments, inOrder)
	}
	return m, nil
}

func (m *Map) add(part section) error {
	doc := part.Map
	switch {
	case doc.Version != 3:
		return fmt.Errorf("its version is %d, and only 3 is known", doc.Version)
	case doc.Mappings == nil:
		return errors.New("it has no mappings")
	case part.Offset.Line < 0 || part.Offset.Column < 0:
		return errors.New("a section has a negative offset")
	case len(m.Sources)+len(doc.Sources) > maxSources:
		return fmt.Errorf("it has more than %d sources", maxSources)
	}
	if err := m.decode(part); err != nil {
		return err
	}
	m.names = append(m.names, doc.Names...)
	for i, name := range doc.Sources {
		if doc.SourceRoot != "" && name != "" && !isAbsolute(name) {
			name = strings.TrimSuffix(doc.SourceRoot, "/") + "/" + strings.TrimPrefix(name, "/")
		}
		source := Source{Name: name}
		if name != "" {
			source.URL = resolve(m.base, name)
		}
		if i < len(doc.SourcesContent) {
			source.Content = doc.SourcesContent[i]
		}
		m.Sources = append(m.Sources, source)
	}
	return nil
}

// The fields of a segment. Each is written as the difference from the one before.
const (
	fieldColumn = iota
	fieldSource
	fieldLine
	fieldOriginalColumn
	fieldName
	fieldCount
)

// decode adds a section's segments. Its sources and names are yet to be added.
func (m *Map) decode(part section) error {
	line := int64(part.Offset.Line)
	fields := [fieldCount]int64{fieldColumn: int64(part.Offset.Column)}
	m.segments = slices.Grow(m.segments, min(strings.Count(*part.Map.Mappings, ","), maxSegments))
	for group := range strings.SplitSeq(*part.Map.Mappings, ";") {
		for text := range strings.SplitSeq(group, ",") {
			if text == "" {
				continue
			}
			count, ok := advance(&fields, text)
			switch {
			case !ok || line > math.MaxInt32:
				return fmt.Errorf("the mappings of generated line %d are damaged", line+1)
			case count > fieldSource && fields[fieldSource] >= int64(len(part.Map.Sources)):
				return fmt.Errorf("generated line %d refers to a source that is not listed", line+1)
			case len(m.segments) == maxSegments:
				return fmt.Errorf("it has more than %d mappings", maxSegments)
			}
			s := segment{line: int32(line), column: int32(fields[fieldColumn]), source: none, name: none}
			if count > fieldSource {
				s.source = int32(len(m.Sources)) + int32(fields[fieldSource])
				s.originalLine, s.originalColumn = int32(fields[fieldLine]), int32(fields[fieldOriginalColumn])
			}
			// Some tools drop the names and keep their numbers.
			if count > fieldName && fields[fieldName] < int64(len(part.Map.Names)) {
				s.name = int32(len(m.names)) + int32(fields[fieldName])
			}
			m.segments = append(m.segments, s)
		}
		line++
		fields[fieldColumn] = 0
	}
	return nil
}

// advance adds the numbers of one segment to the fields, and returns how many it has.
func advance(fields *[fieldCount]int64, text string) (count int, ok bool) {
	for ; text != "" && count < fieldCount; count++ {
		var delta int64
		if delta, text, ok = readVLQ(text); !ok {
			return 0, false
		}
		if fields[count] += delta; fields[count] < 0 || fields[count] > math.MaxInt32 {
			return 0, false
		}
	}
	return count, text == "" && (count == 1 || count >= 4)
}

// readVLQ reads a number in base 64 digits: five bits each, lowest first, and a sixth for "more". Its lowest bit is the sign.
func readVLQ(text string) (value int64, rest string, ok bool) {
	const more, longest = 32, 7
	for i := range min(len(text), longest) {
		digit := strings.IndexByte(vlqDigits, text[i])
		if digit < 0 {
			break
		}
		value |= int64(digit&^more) << (5 * i)
		if digit&more == 0 {
			if value&1 == 1 {
				return -(value >> 1), text[i+1:], true
			}
			return value >> 1, text[i+1:], true
		}
	}
	return 0, "", false
}
