package story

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
	maxSourceBytes = 120
	maxIndent      = 6
	// maxRowBytes is how long a row may grow by joining the steps whose source was given before.
	maxRowBytes = 160

	cutNote = "(cut to fit: "
)

// page writes one telling.
type page struct {
	trace   *Trace
	options Options
	// valueBytes bounds each value, if it is not zero.
	valueBytes int

	rows []string
	// joinable is the pass whose next step may go on the last row.
	joinable *pass
	quoted   map[sourceLine]string
	named    map[*site]bool
	// latest is the last pass told of each activation, and current the activation last told in each thread.
	latest  map[*activation]*pass
	current map[threadKey]*activation
	// threadNames is empty when there is only one thread.
	threadNames map[threadKey]string
	// partlySeen says that a pass was told whose changes cover only the start of a collection.
	partlySeen bool
}

type sourceLine struct {
	run  int
	file string
	line int
}

// event is something to tell at the time of a hit.
type event struct {
	id    int
	stage stage
	tell  func()
}

// stage orders what one hit shows.
type stage int

const (
	stageEffect stage = iota
	stageHeading
	stageStart
)

// gap counts the passes of a site that are left out. One that starts at a cursor may include some from before it.
type gap struct {
	passes int
	atMost bool
}

// before takes g as the passes that are accounted for, and returns those between them and another.
func (g gap) before(ordinal int) gap { return gap{ordinal - g.passes - 1, g.atMost} }

func (p *page) write(choices []*choice, dropped int) string {
	p.quoted, p.named = map[sourceLine]string{}, map[*site]bool{}
	p.latest, p.current = map[*activation]*pass{}, map[threadKey]*activation{}
	choices = slices.SortedFunc(slices.Values(choices), func(a, b *choice) int { return a.pass.firstID - b.pass.firstID })
	p.nameThreads(choices)

	var events []event
	told := map[*site]gap{}
	for _, s := range p.trace.sites {
		passes, exact := s.begunBy(p.options.After)
		told[s] = gap{passes, !exact}
	}
	for _, c := range choices {
		skipped := told[c.pass.of.site].before(c.pass.ordinal)
		if skipped.passes >= 0 {
			told[c.pass.of.site] = gap{passes: c.pass.ordinal}
		}
		events = append(events, event{c.pass.firstID, stageHeading, func() { p.heading(c, skipped) }})
		for _, s := range c.pass.steps {
			events = append(events, p.eventsOf(c.pass, s, choices)...)
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(a.id-b.id, cmp.Compare(a.stage, b.stage)) })
	for _, e := range events {
		e.tell()
	}
	if p.trace.lastID > p.options.After {
		p.notes(told)
	}
	switch {
	case dropped > 0:
		p.add(fmt.Sprintf("%s%s dropped)", cutNote, counted(dropped, "less telling pass", "less telling passes")))
	case p.valueBytes > 0:
		p.add(cutNote + "long values shortened)")
	}
	var text strings.Builder
	for _, row := range p.rows {
		text.WriteString(printable.Line(row) + "\n")
	}
	return text.String()
}

// eventsOf tells a step when its effect was seen, which is the order that matters between threads. A step that called
// a pass which is told has two events, one on each side of it.
func (p *page) eventsOf(of *pass, s *step, all []*choice) []event {
	if s.endID <= p.options.After && s.state == finished {
		return nil
	}
	whole := event{s.endID, stageEffect, func() { p.step(of, s, p.effect(s)) }}
	if s.endID == s.startID {
		whole.stage = stageStart
		return []event{whole}
	}
	if s.kind == stepLine && slices.ContainsFunc(all, func(c *choice) bool {
		inner := c.pass
		return inner.of.thread == of.of.thread && inner.of.level > of.of.level && s.startID < inner.firstID && inner.firstID < s.endID
	}) {
		start := event{s.startID, stageStart, func() { p.step(of, s, "") }}
		if p.effect(s) == "" {
			return []event{start}
		}
		return []event{start, whole}
	}
	return []event{whole}
}

func (p *page) nameThreads(choices []*choice) {
	p.threadNames = map[threadKey]string{}
	if len(p.trace.threads) < 2 {
		return
	}
	owners := map[string]threadKey{}
	for _, c := range choices {
		a := c.pass.of
		if a.hit.Step == nil || p.threadNames[a.thread] != "" {
			continue
		}
		name := clip(a.hit.Thread, briefBytes)
		if _, taken := owners[name]; taken || name == "" {
			name += "#" + strconv.Itoa(a.thread.id)
		}
		owners[name], p.threadNames[a.thread] = a.thread, name
	}
}

func (p *page) add(row string) { p.rows, p.joinable = append(p.rows, row), nil }

func (p *page) margin(a *activation) string {
	margin := strings.Repeat("  ", min(a.level, maxIndent))
	if name := p.threadNames[a.thread]; a.hit.Step != nil && name != "" {
		return "[" + name + "] " + margin
	}
	return margin
}

// heading opens a pass with its hit id, why it is told, and the values that it starts from.
func (p *page) heading(c *choice, skipped gap) {
	a, before := c.pass.of, p.latest[c.pass.of]
	p.latest[a], p.partlySeen = c.pass, p.partlySeen || a.cutCollection && a.onlyChanges
	p.leftOut(a.site, skipped)
	follows := before != nil && before.lastID == c.pass.firstID
	if follows && len(c.reasons) == 0 && skipped.passes <= 0 {
		return
	}
	row := p.margin(a) + "#" + strconv.Itoa(c.pass.firstID) + " " + methodName(a.hit)
	if !p.named[a.site] && a.hit.Source != "" {
		row += " (" + a.hit.Source + ")"
	}
	p.named[a.site], p.current[a.thread] = true, a
	switch {
	case a.hit.Step == nil:
		row += " in " + clip(a.hit.Thread, briefBytes)
		if a.hit.Mode == "B" {
			row += ", stopped"
		}
	case !c.pass.opens():
		row += ", later in #" + strconv.Itoa(a.hit.ID)
	case a.hit.Step.Phase != capture.PhaseEnter:
		row += ", start not seen"
	}
	if a.level > maxIndent {
		row += fmt.Sprintf(", %d calls deep", a.level)
	}
	if len(c.reasons) > 0 {
		row += " [" + strings.Join(c.reasons, "; ") + "]"
	}
	if before == nil && len(a.inputs) > 0 {
		if !c.pass.opens() {
			row += ", which began with"
		}
		row += ": " + p.list(a.inputs)
	}
	if before == nil && a.pass != nil && len(p.threadNames) > 1 && len(a.objects) > 0 {
		row += " (" + strings.Join(a.objects, ", ") + ")"
	}
	if !follows && len(c.pass.earlier) > 0 {
		row += "; so far " + p.list(c.pass.earlier)
	}
	p.add(row)
}

func (p *page) leftOut(s *site, skipped gap) {
	if skipped.passes <= 0 {
		return
	}
	row := "… "
	if skipped.atMost {
		row += "up to "
	}
	row += counted(skipped.passes, "pass", "passes")
	if len(p.trace.sites) > 1 && s.key.method != "" {
		row += " of " + methodName(capture.Hit{Class: s.key.class, Method: s.key.method})
	}
	p.add(row + " left out")
}

func (p *page) step(of *pass, s *step, effect string) {
	a := of.of
	text, source := strconv.Itoa(s.line), ""
	switch s.kind {
	case stepLeave:
		text = s.result
	case stepHandler:
		if effect == "" {
			return
		}
		text = "on the way to the handler"
	default:
		source = p.quote(a.hit, s.line)
	}
	text += source + effect
	if a.hit.Step != nil && p.current[a.thread] != a {
		p.current[a.thread], p.joinable = a, nil
		text = fmt.Sprintf("back in #%d: %s", a.hit.ID, text)
	}
	if last := len(p.rows) - 1; source == "" && p.joinable == of && len(p.rows[last])+len(text) <= maxRowBytes {
		p.rows[last] += " | " + text
		return
	}
	p.add(p.margin(a) + " " + text)
	if source == "" {
		p.joinable = of
	}
	if s.kind == stepSingle {
		for i, frame := range a.hit.Stack {
			if i == 0 && frame.Method == a.hit.Method && frame.Line == s.line {
				continue
			}
			caller := atFrame(a.hit, frame)
			p.add(fmt.Sprintf("  at %s:%d%s", methodName(caller), frame.Line, p.quote(caller, frame.Line)))
		}
	}
}

func (p *page) effect(s *step) string {
	effect := p.list(s.changes)
	if s.exit != "" {
		effect += " " + s.exit + " " + p.value(s.result)
	}
	switch s.state {
	case unfinished:
		effect = "HAS NOT FINISHED"
	case lost:
		effect = "(its end was not seen)"
	}
	if effect = strings.TrimSpace(effect); effect == "" {
		return ""
	}
	return " → " + effect
}

// quote returns a line's source the first time that it is asked for, and again when it has been edited.
func (p *page) quote(hit capture.Hit, line int) string {
	if p.options.Source == nil {
		return ""
	}
	key, text := sourceLine{hit.Run, cmp.Or(hit.Source, hit.Class), line}, strings.TrimSpace(p.options.Source(hit, line))
	if text == "" || text == p.quoted[key] {
		return ""
	}
	p.quoted[key] = text
	return " " + clip(strings.ReplaceAll(text, "\t", " "), maxSourceBytes)
}

func (p *page) list(values []string) string {
	shown := make([]string, len(values))
	for i, text := range values {
		shown[i] = p.value(text)
	}
	return strings.Join(shown, " ")
}

// value shortens a text, but not by the remark at its end.
func (p *page) value(text string) string {
	for _, mark := range []string{sharedMark, caughtMark, uncaughtMark} {
		if rest, marked := strings.CutSuffix(text, mark); marked {
			return clip(rest, cmp.Or(p.valueBytes, len(text))) + mark
		}
	}
	return clip(text, cmp.Or(p.valueBytes, len(text)))
}

// notes says what the passes do not show.
func (p *page) notes(told map[*site]gap) {
	t := p.trace
	sites := slices.SortedFunc(maps.Values(t.sites), func(a, b *site) int { return a.firstID - b.firstID })
	for _, s := range sites {
		if s.last[len(s.last)-1].lastID > p.options.After {
			p.leftOut(s, told[s].before(s.passes+1))
		}
	}
	p.neverRead(sites)
	p.neverRan()
	if slices.ContainsFunc(p.rows, func(row string) bool { return strings.Contains(row, sharedMark) }) {
		p.add(sharedMark[1:] + " marks a value seen after the line, which another thread may have set.")
	}
	if p.partlySeen {
		p.add("A change among the \"… more\" of a value is not seen; put that element in captures.")
	}
	if t.missed > 0 && t.missedAfter >= p.options.After {
		p.add(counted(t.missed, "hit was", "hits were") + " missed, so counts are low.")
	}
	if t.keeper.full {
		p.add("There were too many paths or values to follow all; a narrower range or captures would help.")
	}
}

// neverRead lists the captures that had no value anywhere in their range.
func (p *page) neverRead(sites []*site) {
	type read struct{ breakpoint, expr string }
	settled := map[read]bool{}
	for _, s := range sites {
		for expr, why := range s.reads {
			if why == "" {
				settled[read{s.key.breakpoint, expr}] = true
			}
		}
	}
	for _, s := range sites {
		for _, expr := range slices.Sorted(maps.Keys(s.reads)) {
			if key := (read{s.key.breakpoint, expr}); !settled[key] {
				settled[key] = true
				p.add(expr + " never had a value: " + p.value(s.reads[expr]))
			}
		}
	}
}

func (p *page) neverRan() {
	const quotedLines = 4
	for _, id := range slices.Sorted(maps.Keys(p.options.Lines)) {
		r := p.trace.ranges[id]
		if r == nil {
			continue
		}
		var lines []string
		for _, line := range slices.Compact(slices.Sorted(slices.Values(p.options.Lines[id]))) {
			if r.lines[line] {
				continue
			}
			text := strconv.Itoa(line)
			if len(lines) < quotedLines {
				text += clip(p.quote(r.hit, line), briefBytes)
			}
			lines = append(lines, text)
		}
		if len(lines) > 0 {
			p.add("Never seen to run in " + cmp.Or(r.hit.Source, r.hit.Class) + ": " + clip(strings.Join(lines, " | "), maxValueBytes))
		}
	}
}

func methodName(hit capture.Hit) string {
	return strings.TrimPrefix(simpleName(hit.Class)+"."+hit.Method, ".")
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}
