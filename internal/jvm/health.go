package jvm

import (
	"time"

	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	healthTick = time.Second
	// askAfter is how long the connection may be quiet before the JVM is asked something.
	askAfter = 3 * healthTick
)

// watchHealth reports the state of the connection until that ends or a detach begins.
//
// TCP does not notice a dropped tunnel, whose near end still acknowledges, so the JVM itself must answer. A frozen JVM
// looks just the same, and hanging up would cost it its breakpoints and stops, so silence is only ever reported.
func (t *vmTarget) watchHealth() {
	conn := t.vm.Conn
	ticker := time.NewTicker(healthTick)
	defer ticker.Stop()
	var question *jdwp.Call[jdwp.Version]
	// Ticks are counted and no clock is read, so that a freeze of this process is not taken for the JVM's silence.
	received, quiet, silent := conn.Received(), time.Duration(0), false
	for t.life.Err() == nil {
		var answered <-chan struct{}
		if question != nil {
			answered = question.Done()
		}
		select {
		case <-t.life.Done():
		case <-answered:
			question = nil
		case <-ticker.C:
			if quiet += healthTick; quiet >= askAfter && question == nil && conn.Received() == received {
				question = conn.Version()
			}
		}
		if now := conn.Received(); now != received {
			if silent {
				t.observer.ConnectionIs(target.Answering)
			}
			received, quiet, silent = now, 0, false
		} else if quiet >= target.SilenceLimit && !silent {
			silent = true
			t.observer.ConnectionIs(target.Silent)
		}
	}
	// Only its death event says that a JVM has ended. One that is killed sends none, and neither does a cut.
	if t.died.Load() || conn.Err() == nil {
		t.observer.ConnectionIs(target.Closed)
	} else {
		t.observer.ConnectionIs(target.Lost)
	}
}
