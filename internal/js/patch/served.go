package patch

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// served is a script or a page, and what was put into it. It does not change once the Patcher has it.
type served struct {
	Source
	config     *Config
	insertions []insertion
	// scripts are the ids of what was patched in it.
	scripts     []string
	isPage      bool
	inlines     []inline
	sourceBytes int

	indexing          sync.Once
	original, patched *script.Text
	separators        separators
	files, editions   sync.Map // by a source's index
}

func (p *Patcher) newServed(given Source) *served {
	s := &served{Source: given, config: &p.config}
	if s.Map != nil {
		for _, listed := range s.Map.Sources {
			if listed.Content != nil {
				s.sourceBytes += len(*listed.Content)
			}
		}
	}
	return s
}

// editionOf returns the text of a source that has a file, or nil.
func (s *served) editionOf(index int) *target.Edition {
	if known, ok := s.editions.Load(index); ok {
		return known.(*target.Edition)
	}
	text := s.OnDisk
	if index != ownFile {
		text = *cmp.Or(s.Map.Sources[index].Content, new(""))
	}
	var edition *target.Edition
	if text != "" && utf8.ValidString(text) {
		edition = &target.Edition{Lines: source.Content{Text: strings.TrimPrefix(text, "\ufeff")}.Lines()}
	} else if s.config.Lines != nil {
		edition = &target.Edition{Lines: s.config.Lines(s.fileOf(index))}
	}
	s.editions.Store(index, edition)
	return edition
}

func (s *served) fileOf(source int) string {
	if source == ownFile || s.FileOf == nil {
		return s.File
	}
	file, known := s.files.Load(source)
	if !known {
		file = s.FileOf(source)
		s.files.Store(source, file)
	}
	return file.(string)
}

// sourcesOf returns where it holds a file.
func (s *served) sourcesOf(file string) (sources []int) {
	if file == "" {
		return nil
	}
	if s.Map != nil && s.FileOf != nil {
		name := moduleName(file)
		for i, listed := range s.Map.Sources {
			if text := listed.Name + " " + listed.URL; (strings.Contains(text, name) || strings.Contains(text, url.PathEscape(name))) && Holds(file, s.fileOf(i)) {
				sources = append(sources, i)
			}
		}
	}
	if len(sources) == 0 && Holds(file, s.File) {
		return []int{ownFile}
	}
	return sources
}

var evaluatedSource = regexp.MustCompile(`\\n//# sourceURL=webpack(?:-internal)?://[^?"\\]*?/\./([^?"\\]+)`)

// evaluates reports whether it is a bundle that has a file in a string.
func (s *served) evaluates(file string) bool {
	if file == "" || !strings.Contains(s.Text, "sourceURL=webpack") {
		return false
	}
	return slices.ContainsFunc(evaluatedSource.FindAllStringSubmatch(s.Text, -1), func(match []string) bool {
		return Holds(match[1], file) || Holds(file, match[1])
	})
}

// refusal says why a place in one of its sources cannot be trusted or changed, or is empty.
func (s *served) refusal(source int, at target.Place) string {
	switch {
	case s.Refusal != "":
		return s.Refusal
	case source != ownFile:
		return doubtOfLines(s.Map.Sources[source], max(at.Line, at.EndLine))
	case s.OnDisk == "" && s.MapError == nil, s.OnDisk != "" && sameLines(s.Text, s.OnDisk, max(at.Line, at.EndLine)):
		return ""
	case s.MapError != nil:
		return fmt.Sprintf("the source map of %.200s cannot be read: %v", s.URL, s.MapError)
	}
	return fmt.Sprintf("%.200s is not served as it is written, and no source map leads to %s; turn on source maps", s.URL, filepath.Base(s.File))
}

var namesModule = regexp.MustCompile(`\b(import|from)\s*[("']`)

// sameLines compares two texts up to a line. A dev server rewrites the addresses of imports.
func sameLines(served, written string, last int) bool {
	a, b := strings.Split(strings.TrimPrefix(served, "\ufeff"), "\n"), strings.Split(strings.TrimPrefix(written, "\ufeff"), "\n")
	for i := range min(last, len(b)) {
		if i >= len(a) || strings.TrimSpace(a[i]) != strings.TrimSpace(b[i]) && !namesModule.MatchString(b[i]) {
			return false
		}
	}
	return true
}

func (s *served) location(at origin, class, function string) target.Location {
	name, _, _ := strings.Cut(s.URL, "?")
	var edition *target.Edition
	if file := s.fileOf(at.source); file != "" {
		name, edition = s.config.Name(file), s.editionOf(at.source)
	} else if at.source != ownFile {
		name = path.Clean(s.Map.Sources[at.source].Name)
	}
	return target.Location{Class: cmp.Or(class, moduleName(name)), Method: cmp.Or(function, "<anonymous>"), Line: at.line, Source: name, Edition: edition}
}

func (s *served) index() {
	s.indexing.Do(func() {
		text := s.Text
		if s.isPage {
			text = withoutSeparatorsAround(s.inlines, text)
		}
		s.original, s.patched, s.separators = script.NewText(text), script.NewText(insert(text, s.insertions)), separatorsIn(text)
	})
}

// movedMap returns a comment with the map of the patched text, for the browser's own tools. They take a script's last.
func (s *served) movedMap() string {
	const largest = 16 << 20
	s.index()
	rest, added := s.insertions, 0
	moved, err := s.Map.Moved(func(at sourcemap.Position) int {
		offset := s.original.Offset(at)
		for ; len(rest) > 0 && rest[0].at < offset; rest = rest[1:] {
			added += len(rest[0].text)
		}
		return s.patched.Position(offset + added).Column
	})
	if err != nil || len(moved) > largest {
		return ""
	}
	return "\n//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString(moved) + "\n"
}

// locateFrame leads from a frame in the patched text to its source.
func (s *served) locateFrame(frame record.Frame) target.Location {
	s.index()
	offset := unpatched(s.patched.Offset(sourcemap.Position{Line: frame.Line - 1, Column: max(frame.Column-1, 0)}), s.insertions)
	position := s.original.Position(offset)
	lineAt := func(offset int) int { return s.original.Position(offset).Line - s.separators.before(offset) }
	at := origin{source: ownFile, line: lineAt(offset) + 1}
	for _, in := range s.inlines {
		if in.Holds(offset) {
			at.line += in.lineShift - lineAt(in.Start)
		}
	}
	if s.Map != nil {
		if mapping, found := s.Map.Near(position); found {
			at = origin{source: mapping.Source, line: mapping.Original.Line + 1}
		} else {
			at.line = -1
		}
	}
	return s.location(at, string(frame.Class), string(frame.Function))
}

// CodeLines returns the lines of a file that can have a capture point, in what has been served so far.
func (p *Patcher) CodeLines(file string, from, to int) (lines []int) {
	for _, s := range slices.Backward(p.history.list()) {
		scripts := s.inlines
		if !s.isPage {
			scripts = []inline{{Span: script.Span{End: len(s.Text)}}}
		}
		for _, source := range s.sourcesOf(file) {
			for _, in := range scripts {
				u, err := newUnit(s, s.Text[in.Start:in.End], in.lineShift)
				if err != nil {
					continue
				}
				for line := range u.firstOnLines(source) {
					if from <= line && line <= to {
						lines = append(lines, line)
					}
				}
			}
		}
		if len(lines) > 0 {
			break
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
