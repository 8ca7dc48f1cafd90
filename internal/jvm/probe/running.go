package probe

import (
	"errors"
	"fmt"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	// mostVirtualThreads bounds the stacks that are read while the program stands still.
	mostVirtualThreads = 5000
	// mostWhileSuspended is higher, since the JVM then keeps each object that has an id, and so threads that have ended.
	mostWhileSuspended = mostVirtualThreads + mirror.MostIDs
)

var errTooManyThreads = fmt.Errorf("the program has more than %d virtual threads, too many to make sure that none is in the method", mostVirtualThreads)

// stacks holds the live frames of every thread at one moment, top first.
type stacks [][]jdwp.Frame

// readStacks needs all threads suspended.
func readStacks(r *mirror.Reader) (stacks, error) {
	threads, err := mirror.Await(r, r.VM.Conn.AllThreads())
	if err != nil {
		return nil, err
	}
	virtual, err := virtualThreads(r, mostWhileSuspended)
	if err != nil {
		return nil, err
	}
	return mirror.Map(r, append(threads, virtual...), func(thread jdwp.ThreadID) ([]jdwp.Frame, error) {
		frames, err := mirror.Await(r, r.VM.Conn.Frames(thread, 0, jdwp.AllFrames))
		for _, notRunning := range []error{jdwp.ErrThreadNotSuspended, jdwp.ErrThreadNotAlive, jdwp.ErrInvalidThread, jdwp.ErrInvalidObject} {
			if errors.Is(err, notRunning) { // it has ended, or has not begun
				return nil, nil
			}
		}
		return frames, err
	})
}

// virtualThreads searches the heap, since the JVM lists none of them and a carrier's stack does not show its passenger's.
// A program that has never made one is spared the search.
func virtualThreads(r *mirror.Reader, most int) (threads []jdwp.ThreadID, err error) {
	class, err := r.VirtualThreadClass()
	if class == 0 {
		return nil, err
	}
	instances, err := mirror.Await(r, r.VM.Conn.Instances(class, most+1))
	if len(instances) > most {
		return nil, errTooManyThreads
	}
	for _, instance := range instances {
		threads = append(threads, jdwp.ThreadID(instance.Object()))
	}
	return threads, err
}

// running returns the methods of a class that have a frame.
func (s stacks) running(class *mirror.Class) map[jdwp.MethodID]bool {
	methods := map[jdwp.MethodID]bool{}
	for _, frames := range s {
		for _, frame := range frames {
			if frame.Location.Class == class.ID {
				methods[frame.Location.Method] = true
			}
		}
	}
	return methods
}
