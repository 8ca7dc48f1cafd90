package js

import "context"

// bindRange plants a range's sites in one copy of its file.
func (t *nodeTarget) bindRange(context.Context, *point, copyOf) (outcome, error) {
	return outcome{}, nodeRuntime.Lacks("tracing a range of lines", "set a capture point on each line")
}
