// Package mirror reads a JVM's classes, objects and frames, and calls its methods. Code above it is written as if
// each read blocked; a Reader gathers the reads of all its branches into one round trip.
package mirror

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tandem-debug/tandem/jdwp"
)

// VM is what is known of one JVM for as long as its connection lasts. It is safe for concurrent use.
// Its idle coroutines, and the goroutine that ends them, end with the connection.
type VM struct {
	Conn *jdwp.Conn
	// Release is 8, 11, 17…
	Release int
	// Description names the JVM and its version.
	Description string
	// Steady, if set before the first call, waits out a suspension that is about to end, and keeps others away until done.
	Steady func() (done func())
	// Remembered gives the objects that later reads will be compared with. They keep their ids, but can be collected.
	// Reader.Close calls it now and then. Replace it before the first read.
	Remembered func() []jdwp.ObjectID

	objects    *objectLedger
	branches   branchPool
	generation atomic.Int64
	probed     atomic.Pointer[probedClasses] // replaced under mu

	mu        sync.Mutex
	classes   map[jdwp.TypeID]*Class
	topFrames map[jdwp.ThreadID]frameHistory
	calling   map[jdwp.ThreadID]bool
	onCall    func(thread jdwp.ThreadID, calling bool)
	jdk       map[string]*Cell[*Type]
}

// Open asks the JVM what it is.
func Open(ctx context.Context, conn *jdwp.Conn) (*VM, error) {
	version, err := conn.Version().Wait(ctx)
	if err != nil {
		return nil, err
	}
	digits, _, _ := strings.Cut(strings.TrimPrefix(version.VMVersion, "1."), ".")
	release, err := strconv.Atoi(digits)
	if err != nil {
		release = version.Major // from 9 on the protocol's version is the release
	}
	vm := &VM{
		Conn:        conn,
		Release:     release,
		Description: version.VMName + " " + version.VMVersion,
		Remembered:  func() []jdwp.ObjectID { return nil },
		objects:     newObjectLedger(conn),
		classes:     map[jdwp.TypeID]*Class{},
		calling:     map[jdwp.ThreadID]bool{},
		jdk:         map[string]*Cell[*Type]{},
		topFrames:   map[jdwp.ThreadID]frameHistory{},
	}
	go func() {
		<-conn.Done()
		vm.branches.close()
	}()
	return vm, nil
}

// MayHaveVirtualThreads goes by the release alone.
func (vm *VM) MayHaveVirtualThreads() bool {
	const firstWithVirtualThreads = 19
	return vm.Release >= firstWithVirtualThreads
}

// VirtualThreadClass is zero until the program has made a virtual thread.
func (r *Reader) VirtualThreadClass() (jdwp.TypeID, error) {
	if !r.VM.MayHaveVirtualThreads() {
		return 0, nil
	}
	classes, err := Await(r, r.VM.Conn.ClassesBySignature("Ljava/lang/VirtualThread;"))
	if len(classes) == 0 || classes[0].Status&jdwp.ClassInitialized == 0 {
		return 0, err
	}
	return classes[0].ID, nil
}

// Pin keeps an object from being collected, and its id valid, until a matching Unpin.
// It takes effect with the next flush.
func (vm *VM) Pin(object jdwp.ObjectID) { vm.objects.pin(object) }

// Unpin undoes one Pin of each object.
func (vm *VM) Unpin(objects ...jdwp.ObjectID) { vm.objects.unpin(objects) }

// Calling reports whether the thread is inside a call of ours. Its events must then not stop it,
// or the call would never return.
func (vm *VM) Calling(thread jdwp.ThreadID) bool {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	return vm.calling[thread]
}

// OnCall sets what is told before each call of ours is sent, and after it has returned. It must not wait.
func (vm *VM) OnCall(tell func(thread jdwp.ThreadID, calling bool)) {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	vm.onCall = tell
}

func (vm *VM) setCalling(thread jdwp.ThreadID, calling bool) {
	vm.mu.Lock()
	tell := vm.onCall
	if calling {
		vm.calling[thread] = true
	} else {
		delete(vm.calling, thread)
	}
	vm.mu.Unlock()
	if tell != nil {
		tell(thread, calling)
	}
}
