// Package smap reads the source maps (JSR 45) with which Kotlin records where inlined code came from.
// Such code has line numbers past the end of its class's own file, and only the map tells the real ones.
package smap

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

const (
	// maxBytes bounds a map. Those of the largest Kotlin classes have some tens of kilobytes.
	maxBytes = 4 << 20
	// maxNumber bounds each number of a map, so that no arithmetic on them overflows.
	maxNumber = 1 << 24

	bodyStratum = "Kotlin"
	callStratum = "KotlinDebug"
	// placeholder is the file of the lines that kotlinc adds only to make a debugger stop again.
	placeholder = "kotlin/jvm/internal/fake.kt"
)

var (
	fileEntry = regexp.MustCompile(`^(\+ *)?(\d+) +(.+)$`)
	lineEntry = regexp.MustCompile(`^(-?\d+)(?:#(\d+))?(?:,(\d+))?:(\d+)(?:,(\d+))?$`)
)

// Position is a line of a source file.
type Position struct {
	// Source is the folders of the file's package and its name: "shop/Order.kt".
	Source string
	Line   int
}

// Map is the source map of one class. A nil Map maps nothing.
type Map struct {
	bodies, calls []span
}

// span maps count lines from in, each to step lines from out.
type span struct {
	source               string
	in, count, out, step int
}

// Parse reads a class's SourceDebugExtension. It skips strata other than Kotlin's.
func Parse(text string) (*Map, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the source map is larger than %d bytes", maxBytes)
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) < 3 || lines[0] != "SMAP" {
		return nil, errors.New("not a source map: it does not start with SMAP")
	}
	p := parser{rest: lines[3:]}
	m := &Map{}
	for len(p.rest) > 0 {
		var err error
		switch p.next() {
		case "*S " + bodyStratum:
			m.bodies, err = p.stratum()
		case "*S " + callStratum:
			m.calls, err = p.stratum()
		}
		if err != nil {
			return nil, fmt.Errorf("bad source map: %w", err)
		}
	}
	return m, nil
}

type parser struct{ rest []string }

func (p *parser) next() (line string) {
	if len(p.rest) > 0 {
		line, p.rest = strings.TrimSpace(p.rest[0]), p.rest[1:]
	}
	return line
}

func (p *parser) stratum() (spans []span, err error) {
	sources := map[string]string{}
	var section, file string // a line entry without a file has that of the one before
	for len(p.rest) > 0 && !strings.HasPrefix(p.rest[0], "*S") {
		switch line := p.next(); {
		case strings.HasPrefix(line, "*"):
			section = line
		case section == "*F":
			entry := fileEntry.FindStringSubmatch(line)
			if entry == nil {
				return nil, fmt.Errorf("%.80q names no file", line)
			}
			folder := "."
			if entry[1] != "" { // Kotlin gives a class's internal name as the path
				folder = path.Dir(p.next())
			}
			sources[entry[2]] = path.Join(folder, entry[3])
		case section == "*L":
			var s span
			if s, file, err = parseSpan(line, file); err != nil {
				return nil, err
			}
			if s.source = sources[file]; s.source == "" {
				return nil, fmt.Errorf("%.80q is of a file that is not listed", line)
			}
			spans = append(spans, s)
		}
	}
	return spans, nil
}

func parseSpan(line, file string) (span, string, error) {
	entry := lineEntry.FindStringSubmatch(line)
	if entry == nil {
		return span{}, "", fmt.Errorf("%.80q maps no lines", line)
	}
	s := span{count: 1, step: 1}
	for i, number := range []*int{1: &s.in, 3: &s.count, 4: &s.out, 5: &s.step} {
		if number == nil || entry[i] == "" {
			continue
		}
		var err error
		if *number, err = strconv.Atoi(entry[i]); err != nil || max(*number, -*number) > maxNumber {
			return span{}, "", fmt.Errorf("%.80q has a number above %d", line, maxNumber)
		}
	}
	if entry[2] != "" {
		file = entry[2]
	}
	return s, file, nil
}

// Body returns where the code of a line table's number was written. It is false for a number that stands for no line.
func (m *Map) Body(number int) (Position, bool) {
	if m == nil {
		return Position{}, false
	}
	at, ok := find(m.bodies, number)
	return at, ok && at.Source != placeholder
}

// Call returns the line of the class's own file at which the code of a number was inlined.
func (m *Map) Call(number int) (Position, bool) {
	if m == nil {
		return Position{}, false
	}
	return find(m.calls, number)
}

// Inlined reports whether a number is one that the compiler made up. The first span is the class's own file.
func (m *Map) Inlined(number int) bool {
	if m == nil || len(m.bodies) == 0 {
		return false
	}
	_, own := find(m.bodies[:1], number)
	return !own
}

// Own returns the class's own file, or "". It is in another package when the class is a copy of an inlined object.
func (m *Map) Own() string {
	if m == nil || len(m.bodies) == 0 {
		return ""
	}
	return m.bodies[0].source
}

// Has reports whether code of a wanted file is in the class.
func (m *Map) Has(wanted func(source string) bool) bool {
	if m == nil {
		return false
	}
	for _, s := range m.bodies {
		if wanted(s.source) {
			return true
		}
	}
	return false
}

func find(spans []span, number int) (Position, bool) {
	for _, s := range spans {
		if number >= s.out && s.step > 0 && (number-s.out)/s.step < s.count {
			at := Position{s.source, s.in + (number-s.out)/s.step}
			return at, at.Line > 0 // code that the compiler made up was called at line -1
		}
	}
	return Position{}, false
}
