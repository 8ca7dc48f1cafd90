//go:build all && linux

package soak

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const (
	// lanes run side by side, since a fault mostly waits.
	lanes = 3
	// mostFailures ends a run that has shown enough.
	mostFailures = 20
	// struck is what the tally calls a fault of any kind.
	struck = "faults"
)

type fault string

const (
	clientKilled     fault = "client killed"
	clientsKilled    fault = "all clients killed"
	clientFrozen     fault = "client frozen"
	hubKilled        fault = "hub killed"
	hubTerminated    fault = "hub terminated"
	connectionCut    fault = "connection cut"
	jvmKilled        fault = "JVM killed"
	supervisorKilled fault = "supervisor killed"
)

type program string

const (
	running  program = "attached"
	waiting  program = "attached in suspend=y"
	launched program = "launched"
)

// scene is what a seed decides before anything runs.
type scene struct {
	seed    uint64
	program program
	fault   fault
	// counted adds an agent that only counts a line's hits, and that no fault is aimed at.
	counted bool
	// early has the fault come during the attach or the launch.
	early bool
}

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

// newScene favours what needs no new JVM.
func newScene(seed uint64) scene {
	dice := rand.New(rand.NewPCG(seed, 0))
	s := scene{seed: seed, program: running}
	faults := []fault{clientKilled, clientKilled, clientsKilled, clientFrozen, hubKilled, hubTerminated}
	switch roll := dice.IntN(100); {
	case roll < 14:
		s.program, s.fault = launched, pick(dice, append(faults, jvmKilled, supervisorKilled, supervisorKilled)...)
	case roll < 19:
		s.program, s.fault = waiting, pick(dice, append(faults, connectionCut, jvmKilled)...)
	case roll < 22:
		s.fault = jvmKilled
	default:
		s.fault = pick(dice, append(faults, connectionCut, connectionCut)...)
	}
	s.early = s.program != waiting && dice.IntN(8) == 0
	s.counted = !s.early && dice.IntN(3) > 0
	return s
}

func (s scene) String() string {
	return fmt.Sprintf("%s, %s, counted=%t, early=%t", s.program, s.fault, s.counted, s.early)
}

// shortRound is the first seed for each fault in each kind of program, so that CI always has them all.
func shortRound() (scenes []scene) {
	wanted := map[scene]bool{
		{program: waiting, fault: clientsKilled, counted: true}:     true,
		{program: waiting, fault: hubKilled}:                        true,
		{program: launched, fault: supervisorKilled, counted: true}: true,
		{program: launched, fault: hubKilled}:                       true,
		{program: launched, fault: clientsKilled}:                   true,
		{program: launched, fault: jvmKilled}:                       true,
		{program: launched, fault: clientKilled, early: true}:       true,
		{program: running, fault: jvmKilled}:                        true,
	}
	for _, f := range []fault{clientKilled, clientsKilled, clientFrozen, hubKilled, hubTerminated, connectionCut} {
		wanted[scene{program: running, fault: f}] = true
	}
	for _, f := range []fault{clientKilled, clientsKilled, clientFrozen} { // after the others, no hits are left to count
		wanted[scene{program: running, fault: f, counted: true}] = true
	}
	for seed := uint64(1); len(wanted) > 0; seed++ {
		kind := newScene(seed)
		if kind.seed = 0; wanted[kind] {
			delete(wanted, kind)
			scenes = append(scenes, newScene(seed))
		}
	}
	return scenes
}

func setting(t *testing.T, name string, otherwise uint64) uint64 {
	t.Helper()
	if os.Getenv(name) == "" {
		return otherwise
	}
	value, err := strconv.ParseUint(os.Getenv(name), 10, 64)
	if err != nil {
		t.Fatalf("%s must be a whole number: %v", name, err)
	}
	return value
}

func TestSoak(t *testing.T) {
	scenes := shortRound()
	if faults := setting(t, "TANDEM_SOAK_FAULTS", 0); faults > 0 {
		first := setting(t, "TANDEM_SOAK_SEED", uint64(rand.Uint32()))
		t.Logf("seeds %d to %d", first, first+faults-1)
		scenes = nil
		for i := range faults {
			scenes = append(scenes, newScene(first+i))
		}
	}
	jvmtest.Binary(t) // a failed build is reported once, and not by each lane
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "soak")
	var next, failed atomic.Int64
	var seen tally
	var all sync.WaitGroup
	for range min(lanes, len(scenes)) {
		all.Go(func() {
			// A failure can spoil the hub and the JVM, so the lane is then made anew.
			for spoilt := true; spoilt && int(next.Load()) < len(scenes) && failed.Load() < mostFailures; {
				if spoilt = !t.Run("lane", func(t *testing.T) {
					l := newLane(t, fixture, &seen)
					for i := next.Add(1) - 1; int(i) < len(scenes); i = next.Add(1) - 1 {
						if !l.play(scenes[i]) {
							return
						}
					}
					l.finish()
				}); spoilt {
					failed.Add(1)
				}
			}
		})
	}
	all.Wait()
	t.Logf("%d faults in %d rounds, %d failures\n%s", seen.counts[struck], len(scenes), failed.Load(), &seen)
	// Any one request may be refused, so without this a run would pass in which all were.
	for action, enoughFaults := range map[string]int{"attach": 15, "join": 15, "set breakpoints": 15, "pause": 100, "step": 100, "resume": 100, "evaluate": 100} {
		if seen.counts[struck] >= enoughFaults && seen.counts["done: "+action] == 0 {
			t.Errorf("no client ever got to do this: %s", action)
		}
	}
}

// tally shows what a run has really covered.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *tally) add(what string, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	c.counts[what] += n
}

func (c *tally) present() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.counts)), func(name string) bool { return c.counts[name] == 0 })
}

func (c *tally) String() string {
	var text strings.Builder
	for _, name := range c.present() {
		fmt.Fprintf(&text, "%8d %s\n", c.counts[name], name)
	}
	return text.String()
}
