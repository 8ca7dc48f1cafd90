package target

import (
	"errors"
	"time"
)

// SilenceLimit is how long nothing may come from a program that is being asked, before it counts as Silent.
const SilenceLimit = 10 * time.Second

// Connection is what is known of the line to a target.
type Connection string

// The states of a connection. Lost and Closed are final.
const (
	Answering Connection = ""
	Silent    Connection = "silent" // half-open, or the program is frozen
	Lost      Connection = "lost"   // it ended, and the program had not said that it would
	Closed    Connection = "closed" // by the program's end, or by a detach
)

// ErrSilent is the answer while a target is Silent.
var ErrSilent = errors.New("the program is not answering: it is frozen (a long garbage collection, a stopped process), " +
	"or the connection is half-open (a dropped tunnel or port-forward). The session goes on when it answers; " +
	"if the tunnel is gone, leave the session, restart the tunnel and attach again")

// ErrLost is ErrGone for a target whose connection is Lost.
var ErrLost error = lostError{}

type lostError struct{}

func (lostError) Error() string {
	return "the connection to the program was lost; it may still be running, or have been killed. If it runs, attach again"
}

func (lostError) Is(other error) bool { return other == ErrGone }

// StrangerError is what Accept says of a peer that is no program to debug. The Listener goes on.
type StrangerError struct {
	// Advice says who connected, and how a program does it.
	Advice string
}

func (e *StrangerError) Error() string { return e.Advice }
