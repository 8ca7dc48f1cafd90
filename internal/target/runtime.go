package target

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// AnyException is the Place.Exception for whatever the runtime can throw. A Target is given Runtime.RootException.
const AnyException = "*"

// Runtime is all that the layers above know of a Backend's language.
type Runtime struct {
	// Name is the value of Spec.Runtime that chooses it, and Title its name in a sentence: "Python".
	Name, Title string
	// Extensions are those of its source files, in lower case and with the dot.
	Extensions []string
	// RootException is the class of all its exceptions, or AnyException if anything can be thrown.
	RootException string
	// TwoEngines says that EngineInline changes the program's code, and that EngineStop does without. Otherwise
	// there are only probes, which change no code: each Breakpoint is then EngineInline whatever its Reading, and has
	// no HitCondition, since the Observer counts. A pass that Stops goes to Judge without Pass.Picked.
	TwoEngines bool
}

// Owns reports whether a file has the ending of one of its sources.
func (r Runtime) Owns(path string) bool {
	return slices.Contains(r.Extensions, strings.ToLower(filepath.Ext(path)))
}

// Lacks refuses what has no meaning in the runtime, and says what to do instead. It is errors.ErrUnsupported.
func (r Runtime) Lacks(what, instead string) error {
	return unsupported(fmt.Sprintf("%s is not available in %s; %s", what, r.Title, instead))
}

type unsupported string

func (u unsupported) Error() string { return string(u) }

func (unsupported) Is(other error) bool { return other == errors.ErrUnsupported }
