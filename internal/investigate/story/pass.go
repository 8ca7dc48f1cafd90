package story

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/tandem-debug/tandem/capture"
)

const (
	// A call stays one pass up to shortCall steps, and a turn of a loop with the loops inside it up to shortTurn.
	shortCall = 8
	shortTurn = 24
	// A pass that reaches one of these ends, loop or not.
	maxSteps     = 100
	maxPassBytes = 8 << 10

	maxChanges = 24 // of one step, or at entry
	maxCallers = 3
)

// pass is the unit of folding: a call, a turn of a loop, or a single hit.
type pass struct {
	of *activation
	// ordinal counts the site's passes from 1.
	ordinal         int
	firstID, lastID int
	steps           []*step
	// earlier holds what the activation's passes before this one changed.
	earlier []string
	thrown  []string // the types of its exceptions
	// broken says that its end was not seen, so its path is not known.
	broken bool
	bytes  int
	// holds counts the reasons for which it is kept.
	holds int
}

type stepKind int

const (
	stepLine    stepKind = iota
	stepHandler          // from a throw to the first line of its handler
	stepLeave
	stepSingle
)

type stepState int

const (
	finished stepState = iota
	unfinished
	lost // how it ended is not known
)

// step is one run of a line.
type step struct {
	line  int
	kind  stepKind
	state stepState
	// The line began at the hit startID, and endID showed its effect.
	startID, endID int
	changes        []string
	// exit is "returns", "throws", "suspends" or "", and result what is returned or thrown. For stepLeave, result says where to.
	exit, result string
}

func (p *pass) opens() bool { return p.firstID == p.of.hit.ID }

// endsBefore reports whether line starts another pass. A jump back is not always a loop: a statement of several lines
// comes back to its first. Where a pass ends decides only what is folded together, never what a line is said to do.
func (p *pass) endsBefore(line int) bool {
	if len(p.steps) >= maxSteps || p.bytes >= maxPassBytes {
		return true
	}
	if len(p.steps) == 0 || line > p.steps[len(p.steps)-1].line {
		return false
	}
	visits := 0
	for _, s := range p.steps {
		if s.line == line && s.kind == stepLine {
			visits++
		}
	}
	if visits >= 2 {
		p.of.site.noteLoop(line)
	}
	if p.opens() {
		return visits >= 2 && len(p.steps) >= shortCall
	}
	return line <= p.steps[0].line || visits >= 2 && len(p.steps) >= shortTurn
}

// path identifies the lines and exceptions of a pass, whatever the number of turns of the loops inside it.
func (p *pass) path() uint64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, p.jumps(), slices.Compact(slices.Clone(p.thrown)))
	return hash.Sum64()
}

// jumps lists each move from line to line once. The first is from nowhere.
func (p *pass) jumps() (jumps [][2]int) {
	from := 0
	for _, s := range p.steps {
		if jump := [2]int{from, s.line}; !slices.Contains(jumps, jump) {
			jumps = append(jumps, jump)
		}
		from = s.line
	}
	return jumps
}

// pieceOf reports whether p only differs from whole in that it began in the middle of it, in an inner loop.
func (p *pass) pieceOf(whole *pass) bool {
	own, all := p.jumps(), whole.jumps()
	return !p.opens() && own[0] != all[0] && len(p.thrown) == 0 &&
		!slices.ContainsFunc(own[1:], func(jump [2]int) bool { return !slices.Contains(all, jump) })
}

func (p *pass) noteThrow(s *step, thrown capture.Result) {
	s.exit, s.result = "throws", exceptionText(thrown)
	p.thrown, p.bytes = append(p.thrown, thrown.Value.Type), p.bytes+len(s.result)
}

func (a *activation) startPass(hit capture.Hit) *pass {
	a.pass = &pass{of: a, firstID: hit.ID, lastID: hit.ID}
	a.site.start(a.pass)
	return a.pass
}

func (a *activation) addStep(hit capture.Hit, line int) *step {
	s := &step{line: line, startID: hit.ID, endID: hit.ID}
	a.pass.steps = append(a.pass.steps, s)
	return s
}

func (a *activation) takeInputs(hit capture.Hit) {
	a.inputs = a.takeChanges(hit, entryLine, false)
	for _, result := range hit.Captures {
		if result.Value.Kind == capture.KindObject && result.Value.ID != "" && len(a.objects) < maxEarlier {
			a.objects = append(a.objects, result.Expr+" is @"+result.Value.ID)
		}
	}
}

func (a *activation) leave(hit capture.Hit) {
	if hit.Step.Suspends {
		a.lastStepAt(hit).exit = "suspends"
		return
	}
	s := a.addStep(hit, hit.Line)
	s.kind, s.result, a.pending = stepLeave, fmt.Sprint("leaves to ", hit.Line), nil
	switch {
	case hit.Step.Unwinds:
		s.result = "the exception goes on to the caller"
	case hit.Source != a.hit.Source:
		s.result = fmt.Sprintf("leaves to %s:%d", hit.Source, hit.Line)
	}
}

// finishStep gives the pending step what the hit shows to have changed.
func (a *activation) finishStep(hit capture.Hit, contested bool) {
	a.pending.changes = a.takeChanges(hit, a.pending.line, contested)
	a.pending.state, a.pending.endID = finished, hit.ID
}

func (a *activation) takeChanges(hit capture.Hit, line int, contested bool) (texts []string) {
	a.site.noteUnread(hit)
	changes := a.values.update(hit)
	for _, c := range changes[:min(len(changes), maxChanges)] {
		if contested && !a.values.local(c.result.Expr) {
			c.text += sharedMark
		}
		texts, a.pass.bytes = append(texts, c.text), a.pass.bytes+len(c.text)
	}
	if len(changes) > maxChanges {
		texts = append(texts, fmt.Sprintf("(%d more)", len(changes)-maxChanges))
	}
	for _, c := range changes {
		a.site.observe(a.pass, line, c.result)
		a.cutCollection = a.cutCollection || hasCutCollection(c.result.Value)
	}
	a.onlyChanges = a.values.onlyChanges
	return texts
}

// lastStepAt returns the run of a line that a hit within it belongs to.
func (a *activation) lastStepAt(hit capture.Hit) *step {
	if s := a.pending; s != nil && s.line == hit.Line && s.kind == stepLine {
		return s
	}
	return a.addStep(hit, hit.Line)
}

// exitFromLine notes a return or a throw.
func (a *activation) exitFromLine(hit capture.Hit) {
	s := a.lastStepAt(hit)
	if hit.Step.Phase == capture.PhaseReturn {
		s.exit = "returns"
		if result, ok := resultNamed(hit, returnName); ok {
			a.noteResult(s, result)
		}
		return
	}
	thrown, _ := resultNamed(hit, exceptionName)
	a.pass.noteThrow(s, thrown)
	if hit.Step.Unwinds {
		return
	}
	s.result += caughtMark
	if len(a.pass.steps) >= maxSteps {
		a.site.close(a.pass)
		a.startPass(hit).earlier = a.values.sinceEntry()
	}
	a.pending = a.addStep(hit, hit.Line)
	a.pending.kind = stepHandler
}

func (a *activation) noteResult(s *step, result capture.Result) {
	s.exit, s.result = "returns", fitted(result)
	a.site.observe(a.pass, s.line, result)
}
