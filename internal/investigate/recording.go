package investigate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/investigate/evidence"
	"github.com/tandem-debug/tandem/internal/investigate/story"
	"github.com/tandem-debug/tandem/internal/session"
)

// The end of the output that is saved, and that a report shows.
const (
	keptOutputBytes  = 4 << 10
	shownOutputBytes = 600
)

// recording is the story and the evidence of one execution of the program.
type recording struct {
	// Fixed from the start.
	path     string // empty when there is no file
	previous string // the evidence that it is compared with by default
	firstRun int    // of the session: the feed may still tell of earlier ones
	shown    string // path, as the agent should write it

	// file belongs to the follower, and to the holder of the turn while there is none.
	file *evidence.Writer

	mu         sync.Mutex
	trace      *story.Trace
	sources    map[origin]story.Versions[[]string]
	last, told int // hit ids
	output     string
	printed    int64 // bytes in all
	outputTold int64
	over       bool
	exitCode   *int
	pathTold   bool
	notes      []string
}

// origin is a file as one breakpoint knows it: the file may have been edited before the next was armed.
type origin struct{ breakpoint, source string }

func originOf(hit capture.Hit) origin { return origin{hit.BreakpointID, hit.Source} }

// openRecording goes on without a file if it cannot have one.
func (r *Run) openRecording(ctx context.Context, targets []located, previous string) {
	status := r.member.Status(ctx)
	workspace := r.in.client.Identity().Workspace
	rec := &recording{
		previous: previous, firstRun: status.Run, trace: story.New(), sources: map[origin]story.Versions[[]string]{},
		over: status.State == session.ProgramOver, exitCode: status.ExitCode,
	}
	header := evidence.Header{Run: r.name, Program: status.Program, Runtime: status.Runtime}
	for _, t := range targets {
		header.Targets = append(header.Targets, evidence.Target{
			Path: relative(workspace, t.file), StartLine: t.StartLine, EndLine: t.EndLine, Captures: t.Captures, Condition: t.Condition,
		})
	}
	if file, err := evidence.Create(workspace, header); err != nil {
		rec.notes = []string{"no evidence is saved: " + err.Error()}
	} else {
		rec.file, rec.path, rec.shown = file, file.Path(), relative(workspace, file.Path())
	}
	r.locked(func() { r.recording = rec })
}

func (r *Run) currentRecording() *recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.recording
}

// close does nothing the second time.
func (rec *recording) close(outcome Outcome) {
	rec.save(func(file *evidence.Writer) error {
		end := rec.end()
		end.Outcome = string(outcome)
		return file.End(end)
	})
	rec.save((*evidence.Writer).Close)
	rec.file = nil
}

func (rec *recording) end() evidence.End {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return evidence.End{ExitCode: rec.exitCode, Output: rec.output}
}

// save gives up on a file at its first error.
func (rec *recording) save(write func(*evidence.Writer) error) {
	if rec.file == nil {
		return
	}
	if err := write(rec.file); err != nil {
		_ = rec.file.Close()
		rec.file = nil
		rec.mu.Lock()
		defer rec.mu.Unlock()
		rec.notes = append(rec.notes, "the evidence is incomplete: "+err.Error())
	}
}

// miss notes that hits were lost here, if any were.
func (rec *recording) miss(hits int) {
	if hits <= 0 {
		return
	}
	rec.save(func(file *evidence.Writer) error { return file.Missed(hits) })
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.trace.Missed(hits)
}

// add takes a hit that is not masked, and the files that it names.
func (rec *recording) add(hit capture.Hit, sources map[string][]string, redact bool) {
	masked := hit.Redact()
	if redact {
		hit = masked
	}
	rec.save(func(file *evidence.Writer) error { return file.Hit(masked, lineOf(sources[hit.Source], hit.Line)) })
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.trace.Add(hit)
	rec.last = hit.ID
	for name, lines := range sources {
		from := origin{hit.BreakpointID, name}
		rec.sources[from] = rec.sources[from].Add(hit.ID, lines, func(latest []string) bool { return sameLines(latest, lines) })
	}
}

// sameLines is quick for a target's lines, which are one slice until its file is edited.
func sameLines(a, b []string) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

func lineOf(source []string, line int) string {
	if line < 1 || line > len(source) {
		return ""
	}
	return strings.TrimSpace(source[line-1])
}

func (rec *recording) addOutput(chunks []session.Chunk) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, chunk := range chunks {
		rec.output = lastBytes(rec.output+lastBytes(chunk.Text, keptOutputBytes), keptOutputBytes)
		rec.printed += int64(len(chunk.Text))
	}
}

func lastBytes(text string, count int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-count):], "")
}

func (rec *recording) setExit(code *int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.over, rec.exitCode = true, code
}

// progress returns the ids of the newest hit and of the newest that was told, and whether the program's end was seen.
func (rec *recording) progress() (last, told int, over bool) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.last, rec.told, rec.over
}

// tell gives the cursor with the text, so that the two agree however many hits come meanwhile.
func (rec *recording) tell(after, maxBytes int, lines map[string][]int) (told story.Told, cursor int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.told = rec.last
	return rec.trace.Tell(story.Options{
		MaxBytes: maxBytes, After: after, Lines: lines,
		Source: func(hit capture.Hit, line int) string { return lineOf(rec.sources[originOf(hit)].At(hit.ID), line) },
	}), rec.last
}

// tellOutput returns the end of all the output, or of what has not been told.
func (rec *recording) tellOutput(all bool) string {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	untold := rec.printed - rec.outputTold
	if rec.outputTold = rec.printed; all {
		untold = rec.printed
	}
	text := lastBytes(rec.output, int(min(untold, shownOutputBytes)))
	if untold > shownOutputBytes {
		if _, wholeLines, _ := strings.Cut(text, "\n"); wholeLines != "" {
			text = wholeLines
		}
		text = fmt.Sprintf("… (%d bytes before)\n%s", untold-int64(len(text)), text)
	}
	return strings.TrimRight(text, "\r\n")
}

// news gives the file's path the first time, or when asked to, and each note once.
func (rec *recording) news(withPath bool) (path string, notes []string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if withPath || !rec.pathTold {
		path = rec.shown
	}
	rec.pathTold, notes, rec.notes = true, rec.notes, nil
	return path, notes
}
