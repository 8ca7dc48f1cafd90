package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// settleTime is how long after its start a process has touched all that it only needs once.
const settleTime = time.Second

// tuneHub fits the runtime to a process that mostly waits on sockets, beside the program that it debugs.
// The environment's own settings win.
func tuneHub() {
	// A hit is a chain of short steps. A second processor only adds wake-ups between them, and takes a core from the JVM.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// slimDown gives back what only the start needed. Each process runs the initialisers of the whole binary,
// though a relay or a supervisor then only copies bytes for as long as its session lasts.
func slimDown() {
	time.AfterFunc(settleTime, func() {
		debug.FreeOSMemory()
		unmapUnusedCode()
	})
}
