// Package bind turns the place of a breakpoint into event requests: in the classes that are loaded, in every
// loader, and in those that load later, before they first run. Where it cannot, it says why.
package bind

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// classesPerBatch bounds the classes that are examined side by side.
const classesPerBatch = 200

// Binder places breakpoints in one JVM.
type Binder struct {
	Requests *events.Table
	// ClassPath tells of classes that are not loaded yet. It is empty for a JVM on another machine.
	ClassPath *classpath.Index
	Sources   *origin.Locator
	// Go runs work that no thread of the program should wait for.
	Go func(work func())
	// LeavesMuted says that the owner of a site will put its new placements in force itself.
	LeavesMuted func(owner any) bool
}

// Site is the place of one breakpoint. It owns its class-prepare requests: pass their classes to Prepared.
// It is safe for concurrent use.
type Site struct {
	binder   *Binder
	place    target.Place
	owner    any
	onChange func(target.Binding)
	byName   classSelector
	byFile   *fileSelector // nil when the place names a class

	mu       sync.Mutex
	closed   bool
	changes  int
	drops    int
	gathers  bool // a report is due, so changes need none of their own
	best     fit
	partOf   string // the one class that a part of a name was taken to mean
	rivals   []string
	watches  []*events.Request
	watching map[string]bool
	classes  map[*mirror.Class]*classSite
}

// classSite is a site in one class. Its fields are set once done is closed.
type classSite struct {
	done  chan struct{}
	named string

	requests   []*events.Request
	placements []*Placement
	locations  []target.Location
	code       origin.Code
	problem    string // why there are no locations, where lines do not tell
	inline     string // why an overload has none
}

// Trigger owns the requests whose events mean that a thread has reached a site.
type Trigger struct {
	// Owner is what Bind was given.
	Owner any
	// Receiver is set for an inherited method. The site is then reached only where "this" is of that type.
	Receiver *mirror.Type
	Role     Role
	// Field is set where the event is the use of one. Receiver then applies to the field's object.
	Field *mirror.Field
	// Span is set for a range. Opens marks a line that nothing within the range leads to.
	Span  *Span
	Opens bool

	spans []*Span
}

// Bind installs a place. onChange is told of later changes, with the site locked, so it must not call back.
func (b *Binder) Bind(ctx context.Context, r *mirror.Reader, place target.Place, owner any, onChange func(target.Binding)) (*Site, error) {
	place.Method = strings.TrimSuffix(place.Method, "()")
	if place.Unhandled { // at each throw, the workspace tells which code is the user's
		b.Sources.Finder.Walk()
	}
	var file *fileSelector
	if newClassSelector(place).name == "" {
		file = b.selectFile(ctx, place.File)
	}
	s, err := b.bind(ctx, r, place, file, owner, onChange)
	if err != nil || file != nil || !s.byName.withNested {
		return s, err
	}
	// A line of a Kotlin class may be in any class of its file, and in every caller of an inline function.
	if relative := s.kotlinSource(ctx); relative != "" {
		s.Close()
		place.Class = ""
		return b.bind(ctx, r, place, b.selectSource(ctx, relative), owner, onChange)
	}
	return s, nil
}

func (b *Binder) bind(ctx context.Context, r *mirror.Reader, place target.Place, file *fileSelector, owner any, onChange func(target.Binding)) (*Site, error) {
	s := &Site{
		binder: b, place: place, owner: owner, onChange: onChange, byName: newClassSelector(place), byFile: file,
		best: fitsPart, watching: map[string]bool{}, classes: map[*mirror.Class]*classSite{},
	}
	if strings.Contains(s.byName.name, "*") {
		return nil, fmt.Errorf("%q has a wildcard; give a class's full or simple name", s.byName.name)
	}
	watches := s.byName.watches()
	if file != nil { // the JVM matches the files of a class's source map too
		file.inlines = file.inlines && place.Line > 0
		watches = []jdwp.Modifier{jdwp.SourceNameMatch(s.byFile.name)}
	}
	// Watching comes before looking, so that no class can slip in between.
	_, err := mirror.Map(r, watches, func(filter jdwp.Modifier) (struct{}, error) { return struct{}{}, s.watch(r, filter) })
	if err == nil {
		err = s.bindLoaded(ctx, r)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close removes the site's requests, with the next flush.
func (s *Site) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.binder.Requests.Clear(s.watches...)
	for _, in := range s.classes {
		s.drop(in)
	}
}

// drop needs s.mu.
func (s *Site) drop(in *classSite) {
	s.drops++
	s.binder.Requests.Clear(in.requests...)
}

func (s *Site) watch(r *mirror.Reader, filter jdwp.Modifier) error {
	request, err := s.binder.Requests.Set(r, s, jdwp.EventClassPrepare, filter)
	if errors.Is(err, jdwp.ErrNotImplemented) || errors.Is(err, jdwp.ErrIllegalArgument) {
		request, err = s.binder.Requests.Set(r, s, jdwp.EventClassPrepare) // a JVM that cannot filter by source name
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watches = append(s.watches, request); s.closed {
		s.binder.Requests.Clear(request)
	}
	return err
}

// watchFamily watches a class whose full name has become known, and the classes inside it.
func (s *Site) watchFamily(r *mirror.Reader, className string) error {
	s.mu.Lock()
	known := s.watching[className] || dotted(className) == s.byName.name
	s.watching[className] = true
	s.mu.Unlock()
	if known || s.byFile != nil {
		return nil
	}
	return s.watch(r, jdwp.ClassMatch(className+"*"))
}

func (s *Site) bindLoaded(ctx context.Context, r *mirror.Reader) error {
	loaded, err := s.candidates(r)
	if err == nil && s.byFile == nil {
		var again bool
		if again, err = s.chooseAmong(ctx, r, loaded); again && err == nil {
			loaded, err = s.candidates(r)
		}
	}
	for batch := range slices.Chunk(loaded, classesPerBatch) {
		if err != nil {
			break
		}
		var bound []*classSite
		bound, err = mirror.Map(r, batch, func(class *mirror.Class) (*classSite, error) { return s.bindClass(r, class) })
		for _, in := range bound {
			in.await()
		}
	}
	return err
}

// candidates returns the prepared classes that may belong to the site, judging by their names.
func (s *Site) candidates(r *mirror.Reader) ([]*mirror.Class, error) {
	all, err := mirror.Await(r, r.VM.Conn.AllClasses())
	var found []*mirror.Class
	for _, class := range all {
		hidden := strings.Contains(class.Signature, ".") || strings.Contains(class.Signature, "$$Lambda")
		if class.Kind == jdwp.TypeArray || class.Status&jdwp.ClassPrepared == 0 || hidden {
			continue
		}
		if fit, _ := s.fit(mirror.TypeName(class.Signature)); fit != fitsNot {
			found = append(found, r.VM.KnownClass(class.Kind, class.ID, class.Signature))
		}
	}
	return found, err
}

func (s *Site) fit(className string) (fit, string) {
	switch {
	case mirror.IsProbeRuntime(className):
	case s.byFile == nil:
		return s.byName.fit(className)
	case s.byFile.mayHold(className):
		outermost, _, _ := strings.Cut(className, "$")
		return fitsExactly, outermost
	}
	return fitsNot, ""
}

// chooseAmong settles what the name means. It reports whether it began to watch more classes.
func (s *Site) chooseAmong(ctx context.Context, r *mirror.Reader, loaded []*mirror.Class) (watchesMore bool, err error) {
	best, named := fitsNot, map[string]bool{}
	consider := func(className string) {
		fit, class := s.byName.fit(className)
		if fit > best {
			best, named = fit, map[string]bool{}
		}
		if fit == best && fit != fitsNot {
			named[class] = true
		}
	}
	for _, class := range loaded {
		if s.byName.exception {
			if t, err := r.Type(class); err != nil || !t.Is(throwable) {
				continue
			}
		}
		consider(class.Name)
	}
	bestLoaded := best
	if best < fitsSimple && !s.byName.exception {
		for _, className := range s.binder.ClassPath.Names(ctx) {
			consider(className)
		}
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool {
		stem, isFacade := strings.CutSuffix(name, facadeSuffix)
		return isFacade && named[stem] // Foo means both Foo and FooKt
	})
	if len(names) > 1 && !s.byName.exception && (best == fitsPart || best == bestLoaded) {
		return false, ambiguous(s.place.Class, names, loaded)
	}
	s.mu.Lock()
	s.raiseTo(best)
	if best == fitsPart && len(names) == 1 {
		s.partOf = names[0]
	} else if best == fitsPart {
		s.rivals = names
	}
	s.mu.Unlock()
	if len(names) != 1 || best == fitsExactly {
		return false, nil
	}
	return true, s.watchFamily(r, names[0])
}

func ambiguous(name string, names []string, loaded []*mirror.Class) error {
	err := &target.AmbiguousError{Name: name}
	for _, className := range names {
		candidate := target.Class{Name: className, Proxy: mirror.IsProxyName(className)}
		if at := slices.IndexFunc(loaded, func(c *mirror.Class) bool { return c.Name == className }); at >= 0 {
			candidate.Prepared, candidate.Interface = true, loaded[at].Kind == jdwp.TypeInterface
		}
		err.Candidates = append(err.Candidates, candidate)
	}
	return err
}

// raiseTo drops the classes that fit worse. It needs s.mu.
func (s *Site) raiseTo(better fit) {
	if better <= s.best {
		return
	}
	s.best = better
	for class, in := range s.classes {
		s.drop(in)
		delete(s.classes, class)
	}
}

// Prepared binds the site in a class that has just been prepared, and says whether it belongs there; Report should
// then follow. The class's thread must stay suspended meanwhile.
func (s *Site) Prepared(r *mirror.Reader, class *mirror.Class) (belongs bool, err error) {
	in, err := s.bindClass(r, class)
	in.await()
	return in != nil, err
}

// Unbind removes the site from classes that are about to be redefined, and returns those that it was in, for Prepared.
// The JVM drops their breakpoints without a word, and a request that is left over would keep a new one from firing.
func (s *Site) Unbind(classes []*mirror.Class) (was []*mirror.Class) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, class := range classes {
		if in := s.classes[class]; in != nil {
			s.drop(in)
			delete(s.classes, class)
			was = append(was, class)
		}
	}
	return was
}

// bindClass returns nil for a class that does not belong to the site. Another goroutine may be binding the
// same class, so the caller awaits the result, outside any branch of its reader.
func (s *Site) bindClass(r *mirror.Reader, class *mirror.Class) (*classSite, error) {
	fit, named := s.fit(class.Name)
	if fit == fitsNot {
		return nil, nil
	}
	if belongs, err := s.belongs(r, class, fit); !belongs {
		return nil, ignoreUnloaded(err)
	}
	in, claimed := s.claim(class, fit, named)
	if !claimed {
		return in, nil
	}
	defer close(in.done)
	found, err := s.install(r, class)
	if err != nil {
		found.problem = fmt.Sprintf("it could not be set in %s: %v", class.Name, err)
	} else if s.byName.withNested {
		err = s.watchFamily(r, named)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes++
	in.requests, in.locations, in.code, in.problem = found.requests, found.locations, found.code, found.problem
	in.inline, in.placements = found.inline, found.placements
	if s.closed || s.classes[class] != in {
		s.drop(in)
	}
	return in, ignoreUnloaded(err)
}

// belongs checks what a class's name cannot tell.
func (s *Site) belongs(r *mirror.Reader, class *mirror.Class, fit fit) (bool, error) {
	switch {
	case s.byFile != nil:
		return s.byFile.holds(r, class)
	case s.byName.exception && fit != fitsExactly:
		t, err := r.Type(class)
		return err == nil && t.Is(throwable), err
	}
	return true, nil
}

func (s *Site) claim(class *mirror.Class, fit fit, named string) (in *classSite, claimed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || fit < s.best || fit == fitsPart && named != s.partOf {
		return nil, false
	}
	s.raiseTo(fit)
	if in = s.classes[class]; in != nil {
		return in, false
	}
	in = &classSite{done: make(chan struct{}), named: named}
	s.classes[class] = in
	return in, true
}

func (in *classSite) await() {
	if in != nil {
		<-in.done
	}
}

// A class can be unloaded at any moment, and then needs no breakpoint.
func ignoreUnloaded(err error) error {
	if errors.Is(err, jdwp.ErrInvalidClass) || errors.Is(err, jdwp.ErrInvalidObject) {
		return nil
	}
	return err
}
