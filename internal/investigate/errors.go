package investigate

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
)

// Code is the kind of a refusal, for a program to branch on.
type Code string

// The codes.
const (
	ConfirmationRequired Code = "CONFIRMATION_REQUIRED"
	RunAlreadyActive     Code = "RUN_ALREADY_ACTIVE"
	NoActiveRun          Code = "NO_ACTIVE_RUN"
	InvalidTargets       Code = "INVALID_TARGETS"
	UnsupportedTarget    Code = "UNSUPPORTED_TARGET"
	UnsupportedAction    Code = "UNSUPPORTED_ACTION"
	RuntimeUnavailable   Code = "RUNTIME_UNAVAILABLE"
	NotReady             Code = "NOT_READY"
)

// Error is a refusal, with the next thing to do.
type Error struct {
	Code          Code
	Message, Next string
	// Confirmation goes with ConfirmationRequired.
	Confirmation *Confirmation
	// Candidates, in its place, are the LAN addresses to choose from.
	Candidates []string
	// Service says what became of a service that had been stopped for a start that failed.
	Service *launch.Receipt
}

func (e *Error) Error() string { return e.Message }

func refuse(code Code, next, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Next: next}
}

func noRun() *Error {
	return refuse(NoActiveRun, "call debug_start", "there is no active run")
}

// coded gives an error of the session a code, unless it has one or only says that the caller has gone.
func coded(err error, code Code, next string) error {
	_, hasCode := errors.AsType[*Error](err)
	switch {
	case err == nil || hasCode || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, session.ErrNoSession):
		return noRun()
	}
	return refuse(code, next, "%v", err)
}
