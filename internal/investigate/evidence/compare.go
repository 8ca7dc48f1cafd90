package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/printable"
)

const (
	maxShownBytes = 200 // of one value or line of source
	maxListed     = 4   // edited lines, and exceptions
)

// Difference is where two runs part.
type Difference struct {
	// Differs is false when no difference was found in what both files hold.
	Differs bool
	// Partial says that a file lacks hits or its end, so that not all was compared.
	Partial bool
	lines   []string
}

// String calls the runs A and B. It is safe for a terminal.
func (d Difference) String() string {
	var text strings.Builder
	for _, line := range d.lines {
		text.WriteString(printable.Line(line) + "\n")
	}
	return text.String()
}

// Compare finds the first value and the first line in which two runs part, and compares their exceptions and exit
// codes. It goes thread by thread, knows lines by their source, and ignores times and all ids.
func Compare(a, b *Run) Difference {
	sideA, sideB := newSide("A", a), newSide("B", b)
	c := comparison{a: sideA, b: sideB, edits: map[[2]string]bool{}}
	for _, pair := range pairThreads(sideA.threads, sideB.threads) {
		c.walk(pair[0], pair[1])
	}
	var lines []string
	if c.value != nil && (c.path == nil || c.value.at <= c.path.at) {
		lines = c.value.lines
	}
	if c.path != nil {
		lines = append(lines, c.path.lines...)
	}
	lines = append(lines, compareExceptions(sideA, sideB)...)
	if a.End != nil && b.End != nil && exitText(a.End) != exitText(b.End) {
		lines = append(lines, fmt.Sprintf("Exit code: %s in A, %s in B.", exitText(a.End), exitText(b.End)))
	}
	d := Difference{Differs: len(lines) > 0, Partial: sideA.lacks != "" || sideB.lacks != ""}
	switch {
	case d.Differs:
	case c.compared == 0:
		lines = append(lines, "No difference found, but there were no traced lines to compare.")
	default:
		lines = append(lines, fmt.Sprintf("No difference in the %d hits compared.", c.compared))
	}
	lines = append(lines, c.edited...)
	if !slices.EqualFunc(a.Targets, b.Targets, func(x, y Target) bool {
		return slices.Equal(x.Captures, y.Captures) && x.Condition == y.Condition
	}) {
		lines = append(lines, "The runs have different targets, captures or conditions.")
	}
	for _, s := range []*side{sideA, sideB} {
		if s.lacks != "" {
			lines = append(lines, fmt.Sprintf("%s %s, so only its first %d traced hits could be compared.", s.name, s.lacks, s.steps))
		}
	}
	d.lines = lines
	return d
}

// side is a run by thread, up to its first gap: after one, nothing tells which hits belong together.
type side struct {
	name    string
	threads []*thread
	steps   int
	// texts holds the source of all lines that ran.
	texts map[string]bool
	// exceptions counts each type with its message, also after a gap.
	exceptions map[string]int
	// lacks says why the run is not whole.
	lacks string
}

type thread struct {
	name  string
	steps []step
}

type step struct {
	*Entry
	// index is its place in the run, and cause the line of its activation that ran before it.
	index int
	cause *Entry
}

func newSide(name string, run *Run) *side {
	s := &side{name: name, texts: map[string]bool{}, exceptions: map[string]int{}}
	type activation struct {
		thread     *thread
		breakpoint string
		depth      int
	}
	threads, latest := map[[2]int]*thread{}, map[activation]*Entry{}
	for i := range run.Entries {
		entry := &run.Entries[i]
		hit := entry.Hit
		s.texts[entry.Text] = true
		s.noteException(hit)
		if entry.Gap != nil {
			s.lacks = "has a gap"
		}
		if hit.Step == nil || s.lacks != "" {
			continue
		}
		id := [2]int{hit.Run, hit.Step.Thread}
		if threads[id] == nil {
			threads[id] = &thread{name: hit.Thread}
			s.threads = append(s.threads, threads[id])
		}
		own := activation{threads[id], hit.BreakpointID, hit.Step.Depth}
		if hit.Step.Phase == capture.PhaseEnter {
			delete(latest, own)
		}
		own.thread.steps = append(own.thread.steps, step{entry, s.steps, latest[own]})
		latest[own] = entry
		s.steps++
	}
	if run.End == nil {
		s.lacks = cmp.Or(s.lacks, "is cut short")
	}
	return s
}

func (s *side) noteException(hit capture.Hit) {
	for _, result := range hit.Captures {
		if result.Expr != "$exception" || result.Status != capture.StatusOK {
			continue
		}
		text := result.Value.Type
		for _, field := range result.Value.Fields {
			if field.Name == "message" {
				text += " " + withoutIdentities(field.Value.String())
			}
		}
		if hit.Step == nil {
			text += " (uncaught)"
		}
		s.exceptions[text]++
	}
}

// pairThreads pairs threads by name, and the rest in the order of their first hits, since a pool gives a task to any
// of its threads. One that is left over is paired with an empty one.
func pairThreads(as, bs []*thread) (pairs [][2]*thread) {
	named := map[string][]*thread{}
	for _, b := range bs {
		named[b.name] = append(named[b.name], b)
	}
	paired := map[*thread]bool{}
	for _, a := range as {
		if same := named[a.name]; len(same) > 0 {
			pairs, named[a.name] = append(pairs, [2]*thread{a, same[0]}), same[1:]
			paired[a], paired[same[0]] = true, true
		}
	}
	isPaired := func(t *thread) bool { return paired[t] }
	as, bs = slices.DeleteFunc(slices.Clone(as), isPaired), slices.DeleteFunc(slices.Clone(bs), isPaired)
	for i := range max(len(as), len(bs)) {
		switch {
		case i >= len(as):
			pairs = append(pairs, [2]*thread{{name: bs[i].name}, bs[i]})
		case i >= len(bs):
			pairs = append(pairs, [2]*thread{as[i], {name: as[i].name}})
		default:
			pairs = append(pairs, [2]*thread{as[i], bs[i]})
		}
	}
	return pairs
}

type comparison struct {
	a, b        *side
	value, path *parting
	compared    int
	edits       map[[2]string]bool
	edited      []string
}

// parting is a difference, at a place in the run.
type parting struct {
	at    int
	lines []string
}

func earliest(known *parting, at int, lines ...string) *parting {
	if known != nil && known.at <= at {
		return known
	}
	return &parting{at, lines}
}

func (c *comparison) walk(a, b *thread) {
	where := " in thread " + head(a.name, maxShownBytes)
	if a.name != b.name {
		where += " (" + head(b.name, maxShownBytes) + " in B)"
	}
	pathsPart := func(i, at int) {
		after := " from the start:"
		if i > 0 {
			after = " after " + place(a.steps[i-1].Entry)
		}
		c.path = earliest(c.path, at, "The paths part"+where+after, "  A "+action(a, i), "  B "+action(b, i))
	}
	shared, valuesParted := min(len(a.steps), len(b.steps)), false
	for i := range shared {
		x, y := a.steps[i], b.steps[i]
		// What a hit holds was there before its line ran, so it counts even when the lines differ.
		same := c.sameLine(x, y)
		if !valuesParted && (same || x.cause != nil && y.cause != nil && x.cause.Text == y.cause.Text) {
			if inA, inB, differ := firstDifferentResult(x.Hit, y.Hit, same); differ {
				when := " on entering " + place(x.Entry)
				if x.cause != nil {
					when = " after " + place(x.cause)
				}
				c.value = earliest(c.value, x.index, "The values first differ"+where+when,
					fmt.Sprintf("  A #%d %s", x.Hit.ID, inA), fmt.Sprintf("  B #%d %s", y.Hit.ID, inB))
				valuesParted = true
			}
		}
		if !same {
			pathsPart(i, x.index)
			return
		}
		c.compared++
	}
	switch {
	case len(a.steps) > shared && c.b.lacks == "":
		pathsPart(shared, a.steps[shared].index)
	case len(b.steps) > shared && c.a.lacks == "":
		pathsPart(shared, b.steps[shared].index)
	}
}

// sameLine goes by source text, so that lines may move. Two texts that each run only in their own run, as far below
// the line before them, are one line that was edited: the branches of one statement would not be equally far.
func (c *comparison) sameLine(x, y step) bool {
	edit := [2]string{x.Text, y.Text}
	switch {
	case x.Hit.Step.Phase != y.Hit.Step.Phase || x.Hit.Step.Unwinds != y.Hit.Step.Unwinds ||
		x.Hit.Step.Suspends != y.Hit.Step.Suspends || fileOf(x.Hit) != fileOf(y.Hit):
		return false
	case x.Text == "" || y.Text == "":
		return x.Hit.Line == y.Hit.Line
	case x.Text == y.Text || c.edits[edit]:
		return true
	case c.b.texts[x.Text] || c.a.texts[y.Text]:
		return false
	case x.cause == nil || y.cause == nil:
		// A range can have several ways in, so this takes more.
		if x.Hit.Method != y.Hit.Method || x.Hit.Line != y.Hit.Line && (x.index > 0 || y.index > 0) {
			return false
		}
	case x.Hit.Line-x.cause.Hit.Line != y.Hit.Line-y.cause.Hit.Line:
		return false
	}
	if c.edits[edit] = true; len(c.edited) < maxListed {
		c.edited = append(c.edited, fmt.Sprintf("Taken for one edited line: %s in A, %s in B.", place(x.Entry), place(y.Entry)))
	}
	return true
}

func fileOf(hit capture.Hit) string { return cmp.Or(hit.Source, hit.Class) }

func place(e *Entry) string {
	text := fileOf(e.Hit) + ":" + strconv.Itoa(e.Hit.Line)
	if e.Text != "" {
		text += " `" + head(e.Text, maxShownBytes) + "`"
	}
	return text
}

func action(t *thread, i int) string {
	if i >= len(t.steps) {
		return "runs no more traced lines"
	}
	hit, verb := t.steps[i].Hit, "runs"
	switch hit.Step.Phase {
	case capture.PhaseEnter:
		verb = "enters at"
	case capture.PhaseLeave:
		if verb = "leaves to"; hit.Step.Suspends {
			verb = "is suspended at"
		}
	case capture.PhaseReturn:
		verb = "returns from"
	case capture.PhaseThrow:
		if verb = "throws and catches at"; hit.Step.Unwinds {
			verb = "throws at"
		}
	}
	return fmt.Sprintf("#%d %s %s", hit.ID, verb, place(t.steps[i].Entry))
}

// compareExceptions lists those that one run has more of. A run that is not whole may have had more than it shows.
func compareExceptions(a, b *side) (lines []string) {
	all := maps.Clone(a.exceptions)
	maps.Copy(all, b.exceptions)
	for _, text := range slices.Sorted(maps.Keys(all)) {
		if inA, inB := a.exceptions[text], b.exceptions[text]; inA > inB && b.lacks == "" || inB > inA && a.lacks == "" {
			lines = append(lines, fmt.Sprintf("Exception %s: %d in A, %d in B.", head(text, maxShownBytes), inA, inB))
		}
	}
	if len(lines) > maxListed {
		lines = append(lines[:maxListed], fmt.Sprintf("%d more exceptions differ.", len(lines)-maxListed))
	}
	return lines
}

func exitText(end *End) string {
	if end.ExitCode == nil {
		return "none"
	}
	return strconv.Itoa(*end.ExitCode)
}
