package probe

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Assign stores a value, and answers with what is there afterwards. A refusal is a result.
func (s *Stop) Assign(ctx context.Context, frame Frame, a target.Assignment, how target.Reading) (target.Evaluation, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	refuse := func(err error) (target.Evaluation, error) { return failed(a.Target, inputError{err}) }
	if how.Level < capture.Eval {
		return refuse(errors.New("an assignment changes the program's data, and that needs allowEval"))
	}
	if err := CheckExpression(a.Value); err != nil {
		return refuse(err)
	}
	path := a.Target
	if a.In != 0 {
		var found struct {
			Store int
			Path  string
		}
		if err := s.invoke(ctx, &found, "findMember", a.In, a.Target); err != nil {
			return target.Evaluation{}, err
		}
		if found.Store != 0 {
			return s.one(ctx, frame, a.Value, how, "storeMember", found.Store)
		}
		if path = found.Path; path == "" || path[0] == '[' {
			return refuse(fmt.Errorf("%.80s cannot be assigned; evaluate an expression that changes its owner", a.Target))
		}
	}
	if err := CheckExpression(path); err != nil {
		return refuse(err)
	}
	// Only strict code says that a store failed, or that there is no such variable.
	stored, err := s.evaluate(ctx, frame, "(()=>{'use strict';return ("+path+"\n)=("+a.Value+"\n)})()", how)
	if stored.Expr = a.Target; err != nil || stored.Status != capture.StatusOK {
		return stored, err
	}
	now, err := s.reread(ctx, frame, path, stored, how)
	if err == nil && isIdentifier(path) && (now.Value.ID != stored.Value.ID || now.Value.Text != stored.Value.Text) {
		return refuse(fmt.Errorf("the engine did not store into %s, since the frame runs optimised code", path))
	}
	return now, err
}

// reread gives what a path holds now, or else stored.
func (s *Stop) reread(ctx context.Context, frame Frame, path string, stored target.Evaluation, how target.Reading) (target.Evaluation, error) {
	how.Level = capture.Getters
	now, err := s.evaluate(ctx, frame, path, how)
	if err == nil && now.Status != capture.StatusOK {
		return stored, nil
	}
	return now, err
}
