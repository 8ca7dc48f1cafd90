package evidence

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/investigate/story"
)

// The reader takes more than the writer writes, so that a later build may raise its limits within this version.
const (
	maxReadLineBytes = 16 * MaxLineBytes
	maxReadBytes     = 4 * MaxFileBytes
)

// Run is a file as it was read.
type Run struct {
	Path string
	Header
	Entries []Entry
	// End is nil when the file was cut short, or the run still goes on.
	End *End
	// Story is set for a run that overflowed its file. It tells of all hits, also those that are not in Entries.
	Story string
}

// Entry is a hit with the source of its line or, when Gap is set, hits that the file lacks.
type Entry struct {
	Hit  capture.Hit
	Text string
	// Shortened says that the hit's values were cut down to fit the file.
	Shortened bool
	Gap       *Gap
}

// Open reads a file. One that is cut short opens with what it has, and no End.
func Open(path string) (*Run, error) { return open(path, true) }

// OpenHeader reads only the first line of a file.
func OpenHeader(path string) (Header, error) {
	run, err := open(path, false)
	if err != nil {
		return Header{}, err
	}
	return run.Header, nil
}

func open(path string, whole bool) (*Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	run, err := read(file, whole)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	run.Path = path
	return run, nil
}

func read(in io.Reader, whole bool) (*Run, error) {
	limited := &io.LimitedReader{R: in, N: maxReadBytes + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxReadLineBytes)
	run := &Run{}
	if lines.Scan() {
		if err := run.readHeader(lines.Bytes()); errors.Is(err, io.ErrUnexpectedEOF) && !lines.Scan() {
			return run, lines.Err()
		} else if err != nil {
			return nil, err
		}
	}
	damaged := false
	for whole && run.End == nil && lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		// A bad last line is where the file was cut. Any other is a gap.
		if damaged {
			run.Entries = append(run.Entries, Entry{Gap: &Gap{1, gapDamaged}})
		}
		damaged = !run.readRecord(lines.Bytes())
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("it has a line of more than %d bytes, so it is not evidence as Tandem writes it", maxReadLineBytes)
	case limited.N == 0:
		return nil, fmt.Errorf("it has more than %d bytes, so it is not evidence as Tandem writes it", maxReadBytes)
	}
	return run, lines.Err()
}

// readHeader's error is io.ErrUnexpectedEOF for a line that may be the start of a header.
func (r *Run) readHeader(line []byte) error {
	const byteOrderMark, opening = "\uFEFF", `{"format":"` + formatName + `"`
	if bytes.HasPrefix([]byte(byteOrderMark), line) {
		return fmt.Errorf("its first line is empty: %w", io.ErrUnexpectedEOF)
	}
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	// The version is read alone, since a later one may give the other fields other types.
	var first struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	err := json.Unmarshal(line, &first)
	switch shared := min(len(line), len(opening)); {
	case !json.Valid(line) && string(line[:shared]) == opening[:shared]:
		return fmt.Errorf("its first line is damaged: %w", io.ErrUnexpectedEOF)
	case err != nil || first.Format != formatName || first.Version < 1:
		return fmt.Errorf("it is not an evidence file: the first line does not name the format %q and a version", formatName)
	case first.Version > formatVersion:
		return fmt.Errorf("it has format version %d, and this Tandem reads up to version %d; use a newer Tandem", first.Version, formatVersion)
	}
	return json.Unmarshal(line, &r.Header)
}

func (r *Run) readRecord(line []byte) bool {
	var next record
	switch {
	case json.Unmarshal(line, &next) != nil:
		return false
	case next.Hit != nil:
		r.Entries = append(r.Entries, Entry{Hit: *next.Hit, Text: next.Text, Shortened: next.Shortened})
	case next.Gap != nil:
		r.Entries = append(r.Entries, Entry{Gap: next.Gap})
	}
	r.Story, r.End = cmp.Or(next.Story, r.Story), next.End
	return true
}

// sources remembers the text of lines.
type sources map[sourceLine]story.Versions[string]

type sourceLine struct {
	run  int
	file string
	line int
}

func (s sources) add(hit capture.Hit, text string) {
	if text != "" {
		key := sourceLine{hit.Run, cmp.Or(hit.Source, hit.Class), hit.Line}
		s[key] = s[key].Add(hit.ID, text, func(latest string) bool { return latest == text })
	}
}

func (s sources) text(hit capture.Hit, line int) string {
	return s[sourceLine{hit.Run, cmp.Or(hit.Source, hit.Class), line}].At(hit.ID)
}
