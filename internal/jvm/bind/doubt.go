package bind

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/target"
)

// Explain returns the site's binding, with the reason if it has no locations, and any doubt about its source file.
func (s *Site) Explain(ctx context.Context, r *mirror.Reader) target.Binding {
	binding, codes := s.explain(ctx, r)
	return s.withDoubt(binding, codes, func(relative string) []string { return s.binder.Sources.Find(ctx, relative) })
}

// Report tells of a change. The thread that loads a class is waiting for it, so what takes a search of the class
// path or the workspace is left to a goroutine.
// So is the report of a site in very many classes, which takes a look at them all: it waits for more changes.
func (s *Site) Report(ctx context.Context, r *mirror.Reader) {
	const manyClasses, gatherTime = 100, 500 * time.Millisecond
	s.mu.Lock()
	many, due := len(s.classes) > manyClasses, s.gathers
	s.gathers = due || many
	s.mu.Unlock()
	switch {
	case !many:
		s.report(ctx, r)
	case !due:
		vm := r.VM
		s.binder.Go(func() {
			select {
			case <-time.After(gatherTime):
			case <-ctx.Done():
				return
			}
			s.mu.Lock()
			s.gathers = false
			s.mu.Unlock()
			r := vm.NewReader(ctx)
			defer r.Close()
			s.report(ctx, r)
		})
	}
}

func (s *Site) report(ctx context.Context, r *mirror.Reader) {
	s.mu.Lock()
	changes := s.changes
	s.mu.Unlock()
	tell := func(binding target.Binding) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.changes == changes && !s.closed { // otherwise a later change reports itself
			s.onChange(binding)
		}
	}
	if _, locations := s.surveyLoaded(); len(locations) == 0 && !s.binder.ClassPath.Listed() {
		s.binder.Go(func() {
			r := r.VM.NewReader(ctx)
			defer r.Close()
			if binding := s.Explain(ctx, r); ctx.Err() == nil {
				tell(binding)
			}
		})
		return
	}
	binding, codes := s.explain(ctx, r)
	searchLater := false
	tell(s.withDoubt(binding, codes, func(relative string) []string {
		if path := s.binder.Sources.Chosen(relative); path != "" {
			return []string{path}
		}
		searchLater = true
		return nil
	}))
	if searchLater {
		s.binder.Go(func() {
			tell(s.withDoubt(binding, codes, func(relative string) []string { return s.binder.Sources.Find(ctx, relative) }))
		})
	}
}

// withDoubt compares the classes of a binding with their source file.
func (s *Site) withDoubt(binding target.Binding, codes []origin.Code, find func(relative string) []string) target.Binding {
	if len(codes) == 0 || s.place.Exception != "" || s.place.Field != "" {
		return binding
	}
	relative := codes[0].Source
	if s.byFile != nil && s.byFile.packageKnown {
		relative = s.byFile.relative()
	}
	var file target.File
	if s.byFile != nil && s.byFile.path != "" {
		file = s.judgeOwnFile(codes)
	} else if file = s.binder.Sources.Best(find(relative), relative, codes...); !file.Stale {
		return binding // the user named no file, so it does not matter which of several it is
	}
	binding.Stale = file.Stale
	binding.Reason = strings.Join(slices.DeleteFunc([]string{binding.Reason, file.Doubt}, func(part string) bool { return part == "" }), "; ")
	return binding
}

func (s *Site) judgeOwnFile(codes []origin.Code) target.File {
	sources, relative := s.binder.Sources, s.byFile.relative()
	own, rival := sources.Best([]string{s.byFile.path}, relative, codes...), sources.Best(s.byFile.rivals, relative, codes...)
	switch {
	case rival.Path == "" || rival.Stale:
	case own.Stale:
		own.Doubt = fmt.Sprintf("%s does not match the class %s, and %s does; set the breakpoint there", s.byFile.name, codes[0].Class, rival.Path)
	default:
		own.Doubt = fmt.Sprintf("the class may come from %s instead; the class path does not tell", rival.Path)
	}
	return own
}
