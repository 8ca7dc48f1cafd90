// Package inspect lets a client open the values of one stop, level by level.
package inspect

import (
	"regexp"
	"slices"
	"sync"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Handles names the objects that were shown at one stop, and keeps them from being collected until Release.
// It is safe for concurrent use.
type Handles struct {
	vm *mirror.VM

	mu       sync.Mutex
	handles  []handle // a Ref is an index, plus one
	refs     map[identity]target.Ref
	keys     map[entryName][]jdwp.Value
	pinned   []jdwp.ObjectID
	released bool
}

// role is what opening a handle gives.
type role int

const (
	roleMembers  role = iota
	rolePair          // the key and the value of a map's entry
	roleToString      // the result of a call
)

type identity struct {
	role       role
	thread     *mirror.Thread
	value, key jdwp.Value
	expression string
	skipped    int // the elements before those that this handle leads to
}

type handle struct {
	identity
	// operand is the expression in a form that ".name" can follow, or empty.
	operand string
}

// New returns the handles of a new stop.
func New(vm *mirror.VM) *Handles {
	return &Handles{vm: vm, refs: map[identity]target.Ref{}, keys: map[entryName][]jdwp.Value{}}
}

var plainPath = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*|\[\d+\]|\(\d*\))*$`)

// Offer returns the handle of an evaluation's result, or zero if it has no members, and how many of those can be
// paged by index. It costs no round trip.
func (h *Handles) Offer(_ *mirror.Reader, thread *mirror.Thread, value jdwp.Value, shown capture.Value, expression string) (ref target.Ref, indexed int) {
	operand := expression
	if expression != "" && !plainPath.MatchString(expression) {
		operand = "(" + expression + ")"
	}
	return h.offer(handle{identity{thread: thread, value: value, expression: expression}, operand}, shown)
}

func (h *Handles) offer(wanted handle, shown capture.Value) (target.Ref, int) {
	if wanted.value.Object() == 0 || !hasMembers(shown) {
		return 0, 0
	}
	if len(shown.Fields) > 0 && shown.Fields[0].Name == render.Contents {
		shown = shown.Fields[0].Value
	}
	if shown.Kind == capture.KindArray || shown.Kind == capture.KindMap || shown.Sized {
		return h.add(wanted), shown.Total
	}
	return h.add(wanted), 0
}

// hasMembers is true of any object, since one without fields may still have a toString.
func hasMembers(shown capture.Value) bool {
	switch shown.Kind {
	case capture.KindArray, capture.KindMap:
		return shown.Total > 0
	case capture.KindObject, capture.KindUnexpanded:
		return true
	}
	return false
}

// add pins under the lock, so that Release misses nothing. Pinning only queues a command.
func (h *Handles) add(wanted handle) target.Ref {
	h.mu.Lock()
	defer h.mu.Unlock()
	if ref, known := h.refs[wanted.identity]; known || h.released {
		return ref
	}
	for _, object := range []jdwp.ObjectID{wanted.value.Object(), wanted.key.Object()} {
		if object != 0 {
			h.vm.Pin(object)
			h.pinned = append(h.pinned, object)
		}
	}
	h.handles = append(h.handles, wanted)
	h.refs[wanted.identity] = target.Ref(len(h.handles))
	return target.Ref(len(h.handles))
}

func (h *Handles) lookup(ref target.Ref) (handle, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if ref < 1 || int(ref) > len(h.handles) {
		return handle{}, false
	}
	return h.handles[ref-1], true
}

// Thread returns the thread at whose frame a handle was made. Enter it before Members, which may call toString there.
func (h *Handles) Thread(ref target.Ref) (*mirror.Thread, bool) {
	found, ok := h.lookup(ref)
	return found.thread, ok
}

// Container returns the object whose members a handle lists.
func (h *Handles) Container(ref target.Ref) (jdwp.Value, bool) {
	found, ok := h.lookup(ref)
	return found.value, ok && found.role == roleMembers
}

// entryName is what a row of a map is called.
type entryName struct {
	in   jdwp.ObjectID
	name string
}

func (h *Handles) rememberKeys(in jdwp.ObjectID, rows []target.Variable, entries []layout.Entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, entry := range entries {
		if row := (entryName{in, rows[i].Name}); !slices.Contains(h.keys[row], entry.Key) {
			h.keys[row] = append(h.keys[row], entry.Key)
		}
	}
}

// Keys returns the keys of a map that Members has shown under a name. The name cannot be read back instead:
// 5 may be a Long, and RED a constant.
func (h *Handles) Keys(in jdwp.ObjectID, name string) []jdwp.Value {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.keys[entryName{in, name}])
}

// Release ends all handles and lets their objects be collected. It takes effect with the next flush.
func (h *Handles) Release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.vm.Unpin(h.pinned...)
	h.handles, h.refs, h.pinned, h.released = nil, nil, nil, true
}

// Expression returns the expression that led to a handle's value, or "".
func (h *Handles) Expression(ref target.Ref) string {
	found, _ := h.lookup(ref)
	return found.operand
}
