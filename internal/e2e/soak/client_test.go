//go:build all && linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

type args = map[string]any

// frontEnd is what differs between an editor and an agent. Requests may be refused: the others are at work too.
type frontEnd interface {
	create(ctx context.Context) (session string, err error)
	// start lets a waiting program run.
	start(ctx context.Context)
	join(ctx context.Context) error
	act(ctx context.Context)
	// leave reports whether it can join again.
	leave(ctx context.Context) (again bool)
	// flood asks for more than the pipes hold.
	flood()
	// status is answered or refused in any state.
	status(ctx context.Context)
	awaitEnd(ctx context.Context) error
	// hangUp ends the process's input, and awaitExit does not.
	hangUp(ctx context.Context)
	awaitExit(ctx context.Context)
}

// client is an editor or an agent that works by its own dice.
type client struct {
	frontEnd
	round   *round
	name    string
	dice    *rand.Rand
	process *os.Process
	creator bool
	in      bool // the session
	killed  atomic.Bool
}

func (r *round) newClient(index int) *client {
	c := &client{round: r, dice: rand.New(rand.NewPCG(r.seed, uint64(2+index))), creator: index == 0, in: index == 0}
	if r.dice.IntN(2) == 0 {
		c.name = fmt.Sprint("editor-", index)
		c.frontEnd = newEditor(c)
	} else {
		c.name = fmt.Sprint("agent-", index)
		c.frontEnd = newAgent(c)
	}
	r.t.Cleanup(func() { _ = c.process.Kill() })
	return c
}

// do journals one request. kind is what the run's tally calls it.
func (c *client) do(kind string, detail any, request func() error) error {
	r := c.round
	r.note("%s: %s %v", c.name, kind, detail)
	if kind == "step" && r.program != launched {
		r.stepped.Store(true)
	}
	r.underWay.add(kind, 1)
	err := request()
	r.underWay.add(kind, -1)
	if err != nil {
		r.note("%s: %s failed: %v", c.name, kind, err)
	} else {
		r.seen.add("done: "+kind, 1)
	}
	return err
}

func (c *client) work(ctx context.Context) {
	for ctx.Err() == nil && !c.killed.Load() {
		switch mayLeave := !c.creator || c.round.counted; {
		case !c.in:
			if c.in = c.join(ctx) == nil; !c.in {
				return
			}
		case c.dice.IntN(30) == 0 && mayLeave:
			if c.in = false; !c.leave(ctx) {
				return
			}
		default:
			c.act(ctx)
		}
		c.round.actions.Add(1)
		time.Sleep(time.Duration(c.dice.IntN(8)) * time.Millisecond)
	}
}

func (c *client) kill() {
	c.round.note("%s is killed", c.name)
	c.killed.Store(true)
	_ = c.process.Kill() // it may have left
}

func (c *client) served(ctx context.Context) error {
	if c.status(ctx); ctx.Err() != nil {
		return fmt.Errorf("%s is not answered", c.name)
	}
	return nil
}

func (c *client) toldOfTheEnd(ctx context.Context) error {
	if !c.in || c.killed.Load() {
		return nil
	}
	if err := c.awaitEnd(ctx); err != nil {
		return fmt.Errorf("%s is not told that the session is over: %w", c.name, err)
	}
	return nil
}

// depart ends the client's process, which must end by itself if the hub has.
func (c *client) depart(ctx context.Context, hubLives bool) error {
	if hubLives && !c.killed.Load() {
		if err := c.served(ctx); err != nil {
			return err
		}
		if c.dice.IntN(2) == 0 {
			c.leave(ctx)
		}
		c.hangUp(ctx)
	}
	if c.awaitExit(ctx); ctx.Err() != nil {
		return errors.New(c.name + " does not exit")
	}
	return nil
}

func (c *client) line() int {
	return c.round.fixture.Line(c.round.t, pick(c.dice, "begun", "fed", "counted", "ground", "jammed", "coarse", "fine"))
}

// The expressions are valid anywhere in Stone. Those with a call keep a breakpoint from going inline.
func (c *client) condition() string {
	return pick(c.dice, "", "", "", "id % 16 == 3", "turns % 3 == 0", "id < 0", "getSample() % 8 == 0")
}

func (c *client) capture() string {
	return pick(c.dice, "flour", "this", "sacks", "sacks.get(1)", "getSample()", "sacks.toString()")
}

func (c *client) expression() (kind, text string) {
	if c.dice.IntN(2) == 0 {
		return "a slow call", "pause(100)"
	}
	return "evaluate", c.capture()
}

// checkValue knows the expressions whose value is the same on every thread at every moment.
func checkValue(expression, got string) error {
	want, known := map[string]string{"pause(100)": "100", "sacks.get(1)": "wheat", "sacks.toString()": "[rye, wheat, spelt]"}[expression]
	if known && strings.Trim(got, `"`) != want {
		return fmt.Errorf("%s has a wrong value: %s, want %s", expression, got, want)
	}
	return nil
}

func (c *client) evaluated(expression, got string) {
	c.round.seen.add("checked: a value at a stop", 1)
	if err := checkValue(expression, got); err != nil {
		c.round.t.Error(c.name, err)
	}
}
