package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// SiteKind says what a place means to a range.
type SiteKind string

// The kinds of TraceSite.
const (
	SiteLine    SiteKind = "line"    // a line in the range
	SiteOutside SiteKind = "outside" // a line of the same function outside it, which an activation leaves by
	SiteReturn  SiteKind = "return"  // where the function returns
)

// TraceSite is one place of a range trace.
type TraceSite struct {
	Names
	// Function tells the enclosing function from the range's others, and FunctionName is its name.
	Function     int
	FunctionName string
	Kind         SiteKind
	// First says that a frame can only begin an activation here: the function's first place in the range, in no loop.
	First bool
	// Resumable marks an async function or a generator, and Suspends a line of one with an await or a yield.
	Resumable, Suspends bool
	// Variables are the source's names to show. Fixed are those that keep their value for as long as the frame
	// lasts, and so tell its activation from others that are suspended.
	Variables, Fixed []string
}

// TraceSite is Site for a range.
func (r *Remote) TraceSite(ctx context.Context, id target.BreakpointID, number int, at TraceSite) (string, error) {
	return r.addSite(ctx, id, number, at.Names, func(slots *table) any {
		variables := make([]params, len(at.Variables))
		for i, name := range at.Variables {
			variables[i] = params{"slot": slots.slot(variableSlot, name), "fixed": name == "this" || slices.Contains(at.Fixed, name)}
		}
		return params{
			"function": at.Function, "kind": at.Kind, "first": at.First, "resumable": at.Resumable, "suspends": at.Suspends,
			"secretResult": capture.NamesSecret(at.FunctionName), "variables": variables,
		}
	})
}

// Returned records the hit of a Pass with capture.PhaseReturn. value is the call frame's returnValue.
func (r *Remote) Returned(ctx context.Context, pass Pass, value json.RawMessage) error {
	result, err := objectOf(value)
	if err == nil {
		_, err = r.invokeWith(ctx, "returned", byValue(pass.Site), result)
	}
	return err
}

// Threw records that an exception surfaces in a paused frame, at the line of a site. depth counts that frame and those below it.
func (r *Remote) Threw(ctx context.Context, frameID string, number, depth int, exception json.RawMessage, unwinds bool) error {
	r.mu.Lock()
	at, known := r.sites[number]
	r.mu.Unlock()
	if !known {
		return nil
	}
	ref, err := r.hold(ctx, exception)
	if err != nil {
		return err
	}
	if err := r.bounded(ctx, frameID, 0, nil, "threw", number, depth, code(heldText(ref)), unwinds, code(at.reader)); err != nil {
		return err
	}
	return r.invoke(ctx, nil, "drop", ref)
}

func objectOf(raw json.RawMessage) (object remoteObject, err error) {
	if len(raw) > 0 {
		err = json.Unmarshal(raw, &object)
	}
	return object, err
}

// hold gives a Runtime.RemoteObject a handle in the runtime.
func (r *Remote) hold(ctx context.Context, raw json.RawMessage) (ref int, err error) {
	object, err := objectOf(raw)
	if err != nil {
		return 0, err
	}
	held, err := r.invokeWith(ctx, "hold", object)
	if err != nil {
		return 0, err
	}
	err = json.Unmarshal(held.Value, &ref)
	return ref, err
}

func heldText(ref int) string { return fmt.Sprintf("%s.held(%d)", global, ref) }
