package dap

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// More than floodHits within floodWindow are a flood, and go out up to hitsPerBatch in one output event.
	floodHits    = 100
	floodWindow  = time.Second
	hitsPerBatch = 100
	// hitsPerUpdate is how many of one breakpoint's newest hits are sent at a time. Older ones are counted.
	hitsPerUpdate = 500
	// Drawing a long flood freezes VS Code. The console takes burstLines at once, and then linesPerSecond.
	burstLines     = 1500
	linesPerSecond = 30

	// Bounds in bytes on the text of a hit. Expanding it shows the rest.
	maxValueInLine = 200
	maxHitLine     = 4000
)

// floodGauge counts the hits of the present window.
type floodGauge struct {
	since time.Time
	hits  int
}

func (g *floodGauge) add(hits int) {
	if age := time.Since(g.since); age > floodWindow {
		g.since, g.hits = time.Now(), 0
	}
	g.hits += hits
}

func (g *floodGauge) high() bool { return g.hits > floodHits }

// consoleLoad is a bucket of printed lines that leaks at linesPerSecond.
type consoleLoad struct {
	at    time.Time
	lines float64
}

// admit keeps the newest hits that there is room for, and the newest of each breakpoint in any case.
func (l *consoleLoad) admit(hits []capture.Hit) []capture.Hit {
	l.at, l.lines = time.Now(), max(0, l.lines-time.Since(l.at).Seconds()*linesPerSecond)
	room := burstLines - int(l.lines)
	for each := room; len(hits) > room; each /= 2 {
		if hits = newestOfEach(hits, max(1, each)); each <= 1 {
			break
		}
	}
	l.lines = min(burstLines, l.lines+float64(len(hits)))
	return hits
}

func (f *feed) tellHits(hits []capture.Hit, missed int) {
	if len(hits)+missed == 0 {
		return
	}
	f.flood.add(len(hits))
	missed += len(hits)
	hits = newestOfEach(hits, hitsPerUpdate)
	missed -= len(hits)
	if missed > 0 {
		f.say("%d hits were not shown: they came too fast, or were removed first.", missed)
	}
	pathOf := sourcePaths(f.member)
	for rest := hits; len(rest)+missed > 0; missed = 0 {
		encoded := encodeHits(rest, pathOf)
		f.out.event("tandem/hits", hitsEvent{encoded, missed})
		rest = rest[len(encoded.Hits):]
	}
	size := 1
	if f.flood.high() {
		size = hitsPerBatch
	}
	hits = slices.DeleteFunc(hits, saysNothing)
	printed := f.console.admit(hits)
	if left := len(hits) - len(printed); left > 0 {
		f.say("%s recorded but not printed, to keep the console quick.", counted(left, "hit was", "hits were"))
	}
	for batch := range slices.Chunk(printed, size) {
		f.printHits(batch, pathOf)
	}
}

// newestOfEach limits each breakpoint by itself, so that a hot one does not hide a rare one.
func newestOfEach(hits []capture.Hit, limit int) []capture.Hit {
	left := map[string]int{}
	for _, hit := range hits {
		left[hit.BreakpointID]++
	}
	var kept []capture.Hit
	for _, hit := range hits {
		if left[hit.BreakpointID]--; left[hit.BreakpointID] < limit {
			kept = append(kept, hit)
		}
	}
	return kept
}

func saysNothing(hit capture.Hit) bool {
	return hit.Message == "" && hit.Step == nil && len(hit.Captures)+len(hit.Stack) == 0
}

// printHits gives the event exactly one variable: only then does VS Code keep its text and link, and show that
// variable's children under it. Other editors show the text alone.
func (f *feed) printHits(hits []capture.Hit, pathOf func(string) string) {
	var text strings.Builder
	ids := make([]int, len(hits))
	onePlace := true
	for i, hit := range hits {
		text.WriteString(hitLine(hit) + "\n")
		ids[i] = hit.ID
		onePlace = onePlace && hit.Source == hits[0].Source && hit.Line == hits[0].Line
	}
	c := f.connection
	wrapper := func(ctx context.Context, member *session.Member) ([]dap.Variable, error) {
		if len(ids) == 1 {
			return c.hitRows(ids)(ctx, member)
		}
		return []dap.Variable{{Name: "hits", Value: fmt.Sprintf("%d hits", len(ids)), VariablesReference: c.hitHandles.add(c.hitRows(ids))}}, nil
	}
	body := dap.OutputEventBody{Category: "console", Output: text.String(), VariablesReference: c.hitHandles.add(wrapper)}
	if path := pathOf(hits[0].Source); onePlace && path != "" {
		d := c.dialect.Load()
		body.Source, body.Line = d.sourceOut(path), d.lineOut(hits[0].Line)
	}
	f.out.event("output", body)
}

// hitLine is a logpoint's message, or else "bp-2 Order.java:42: order.id=7, total=12.5". An unusual class loader follows.
func hitLine(hit capture.Hit) string {
	loader := ""
	if hit.Loader != "" {
		loader = " [" + printable(hit.Loader) + "]"
	}
	if hit.Message != "" {
		return printableLines(clip(hit.Message, maxHitLine)) + loader
	}
	var parts []string
	for _, result := range shownCaptures(hit) {
		parts = append(parts, result.Expr+"="+clip(result.String(), maxValueInLine))
	}
	if len(hit.Stack) > 1 {
		parts = append(parts, "called from "+describeFrame(hit.Stack[1]))
	}
	where := describeLocation(target.Location{Class: hit.Class, Method: hit.Method, Line: hit.Line, Source: hit.Source})
	if hit.Step != nil {
		where = describeStep(*hit.Step) + " " + where
	}
	line := strings.TrimSuffix(fmt.Sprintf("%s %s: %s", hit.BreakpointID, where, strings.Join(parts, ", ")), ": ")
	return printable(clip(line, maxHitLine)) + loader
}

// describeStep comes before a trace's place. The values of a line are those before it runs.
func describeStep(step capture.Step) string {
	switch {
	case step.Phase == capture.PhaseEnter:
		return "enters at"
	case step.Phase == capture.PhaseReturn:
		return "returns at"
	case step.Phase == capture.PhaseThrow && step.Unwinds:
		return "throws out of"
	case step.Phase == capture.PhaseThrow:
		return "throws at"
	case step.Unwinds:
		return "throws on at"
	case step.Suspends:
		return "is suspended at"
	case step.Phase == capture.PhaseLeave:
		return "leaves for"
	}
	return "before"
}

func describeFrame(frame capture.Frame) string {
	name := methodName(frame.Class, frame.Method)
	if frame.Line < 1 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, frame.Line)
}

// hitRows reads hits from the store when they are opened, so that the console keeps none alive beyond its bounds.
func (c *connection) hitRows(ids []int) expansion {
	return func(ctx context.Context, member *session.Member) ([]dap.Variable, error) {
		page, err := member.Hits(ctx, capture.Query{After: ids[0] - 1, Limit: ids[len(ids)-1] - ids[0] + 1, Oldest: true}, 0)
		if err != nil {
			return nil, err
		}
		var rows []dap.Variable
		for _, id := range ids {
			name := fmt.Sprint("hit ", id)
			at, kept := slices.BinarySearchFunc(page.Hits, id, func(hit capture.Hit, id int) int { return hit.ID - id })
			if !kept {
				rows = append(rows, remark(name, errHitExpired.Error()))
				continue
			}
			hit := page.Hits[at]
			rows = append(rows, dap.Variable{
				Name: name, Value: printable(hitLine(hit)), VariablesReference: c.later(func() []dap.Variable { return c.captureRows(hit) }),
			})
		}
		return rows, nil
	}
}

// later gives a handle to rows that are made when they are asked for.
func (c *connection) later(rows func() []dap.Variable) int {
	return c.hitHandles.add(func(context.Context, *session.Member) ([]dap.Variable, error) { return rows(), nil })
}

func (c *connection) captureRows(hit capture.Hit) []dap.Variable {
	var rows []dap.Variable
	for _, result := range shownCaptures(hit) {
		if result.Status == capture.StatusOK {
			rows = append(rows, c.valueRow(result.Expr, result.Value))
		} else {
			rows = append(rows, remark(printable(result.Expr), result.String()))
		}
	}
	rows = append(rows, remark("(thread)", hit.Thread))
	if hit.Loader != "" {
		rows = append(rows, remark("(loader)", hit.Loader))
	}
	if len(hit.Stack) == 0 {
		return rows
	}
	stack := remark("(stack)", fmt.Sprintf("%d frames", len(hit.Stack)))
	stack.VariablesReference = c.later(func() (frames []dap.Variable) {
		for i, frame := range hit.Stack {
			frames = append(frames, remark(fmt.Sprintf("[%d]", i), describeFrame(frame)))
		}
		return frames
	})
	return append(rows, stack)
}

func (c *connection) valueRow(name string, value capture.Value) dap.Variable {
	row := dap.Variable{Name: printable(name), Value: value.String(), Type: c.dialect.Load().typeOut(value.Type)}
	if len(value.Fields)+len(value.Elements)+len(value.Entries) > 0 {
		row.Value = clip(row.Value, maxValueInLine)
		row.VariablesReference = c.later(func() []dap.Variable { return c.memberRows(value) })
	}
	row.Value = printable(row.Value)
	return row
}

func (c *connection) memberRows(value capture.Value) []dap.Variable {
	var rows []dap.Variable
	for _, field := range value.Fields {
		rows = append(rows, c.valueRow(field.Name, field.Value))
	}
	for i, element := range value.Elements {
		rows = append(rows, c.valueRow(fmt.Sprintf("[%d]", i), element))
	}
	for _, entry := range value.Entries {
		rows = append(rows, c.valueRow(clip(entry.Key.String(), maxValueInLine), entry.Value))
	}
	if value.Truncated() {
		rows = append(rows, remark("…", fmt.Sprintf("%d more", value.Total-len(rows))))
	}
	return rows
}
