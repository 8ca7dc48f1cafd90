package js

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/preload"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/source"
)

const (
	maxMapBytes = 128 << 20
	mapTimeout  = 10 * time.Second
)

// loaded is a script that V8 has compiled. What takes work is found out when it is first needed.
type loaded struct {
	cdp.Script

	findFile sync.Once
	file     string

	loadMap    sync.Once
	maps       *sourcemap.Map
	mapFailure error

	mu          sync.Mutex
	sourceFiles map[int]string

	// The loop's own.
	text    *string
	outline *script.Script
}

// scriptKey is the same for a file's path and its URL, either of which a stack may have.
func scriptKey(address string) string {
	if file, is := sourcemap.FilePath(address); is {
		return file
	}
	return address
}

func isLibrary(address string) bool {
	return strings.Contains(filepath.ToSlash(address), "/node_modules/")
}

func (s *loaded) isRuntime() bool { return strings.HasPrefix(s.URL, "node:") }

func (s *loaded) isOurs() bool {
	return s.URL == probe.URL || s.URL == idleURL || strings.HasSuffix(s.URL, preload.Script)
}

// isOwn reports whether it is neither a library's, nor the runtime's, nor made by eval.
func (s *loaded) isOwn() bool {
	return s.URL != "" && !s.isRuntime() && !s.isOurs() && !isLibrary(s.URL)
}

func (s *loaded) at(line, column int) cdp.Location {
	return cdp.Location{Script: s.ID, Line: line, Column: column}
}

func positionOf(at cdp.Location) sourcemap.Position {
	return sourcemap.Position{Line: at.Line, Column: at.Column}
}

// addScript runs in the reader. A script without any address is the program's eval.
func (t *nodeTarget) addScript(parsed cdp.Script) {
	s := &loaded{Script: parsed}
	if parsed.URL == probe.ConditionURL || parsed.URL == "" && parsed.SourceMap == "" {
		return
	}
	if !t.isSetUp && !s.isRuntime() {
		t.isSetUp = true
		close(t.setUp)
	}
	t.mu.Lock()
	t.scripts[s.ID], t.byURL[scriptKey(s.URL)] = s, s
	if s.isOurs() {
		t.scripts[s.ID] = &ourScript
		t.forgetOurs(s.ID)
	}
	first := !s.isOurs() && len(t.unseen) == 0
	if !s.isOurs() {
		t.unseen = append(t.unseen, s)
	}
	t.mu.Unlock()
	if first { // for the scripts that no gate holds
		t.later(t.bindUnseen)
	}
}

// addBroken runs in the reader. It lets the points in a script with a syntax error say why they wait.
func (t *nodeTarget) addBroken(failed cdp.Script) {
	s := &loaded{Script: failed}
	if !s.isOwn() {
		return
	}
	t.later(func(context.Context) {
		for _, p := range t.pointsWhere((*point).inCode) {
			if p.file != "" && len(t.copiesIn(s, p.file)) > 0 {
				p.broken = true
				t.tell(p)
			}
		}
	})
}

// ourScript stands for each of our evaluations.
var ourScript = loaded{Script: cdp.Script{URL: probe.URL}}

// forgetOurs keeps the first of our scripts, which are the runtimes, and the latest, which may be running. It needs t.mu.
func (t *nodeTarget) forgetOurs(newest string) {
	const kept = 64
	if t.ours = append(t.ours, newest); len(t.ours) > 2*kept {
		delete(t.scripts, t.ours[kept])
		t.ours = slices.Delete(t.ours, kept, kept+1)
	}
}

// forgetScripts needs t.mu.
func (t *nodeTarget) forgetScripts(contextID int) (dropped []*loaded) {
	gone := func(_ string, s *loaded) bool { return s.Context == contextID }
	for _, s := range t.scripts {
		if s.Context == contextID {
			dropped = append(dropped, s)
		}
	}
	maps.DeleteFunc(t.scripts, gone)
	maps.DeleteFunc(t.byURL, gone)
	t.unseen = slices.DeleteFunc(t.unseen, func(s *loaded) bool { return s.Context == contextID })
	return dropped
}

// script is never nil.
func (t *nodeTarget) script(id string) *loaded {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.scripts[id]; s != nil {
		return s
	}
	return &loaded{Script: cdp.Script{ID: id}}
}

// allScripts lists them in the order of their loading.
func (t *nodeTarget) allScripts() []*loaded {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := slices.DeleteFunc(slices.Collect(maps.Values(t.scripts)), (*loaded).isOurs)
	slices.SortFunc(all, func(a, b *loaded) int {
		if len(a.ID) != len(b.ID) {
			return len(a.ID) - len(b.ID)
		}
		return strings.Compare(a.ID, b.ID)
	})
	return all
}

// fileOf returns the file on this machine that a script was loaded from, or "".
func (t *nodeTarget) fileOf(s *loaded) string {
	s.findFile.Do(func() {
		file, local := sourcemap.FilePath(s.URL)
		switch address, err := url.Parse(s.URL); {
		case local && isFile(file):
			s.file = source.Real(file)
		case local && !t.launched: // as in a container
			s.file = t.fileEnding(filepath.ToSlash(file), s.Hash)
		case err == nil && isWeb(address):
			if strings.HasSuffix(address.Path, "/") {
				address.Path += "index.html"
			}
			s.file = t.fileEnding(address.Path, s.Hash)
		}
	})
	return s.file
}

func isWeb(address *url.URL) bool { return address.Scheme == "http" || address.Scheme == "https" }

// fileEnding looks in the workspace for a file that has the script's text and name, or else the only one with its whole path.
func (t *nodeTarget) fileEnding(name, hash string) string {
	finder, _ := t.observer.Sources()
	var same []string
	for _, file := range finder.Match(path.Base(name)) {
		if text, err := os.ReadFile(file); err == nil && hashOf(text) == hash {
			same = append(same, file)
		}
	}
	whole := finder.Match(strings.TrimPrefix(path.Clean(name), "/"))
	if at := slices.IndexFunc(whole, func(file string) bool { return slices.Contains(same, file) }); at >= 0 {
		return source.Real(whole[at])
	}
	for _, files := range [][]string{same, whole} {
		if len(files) == 1 {
			return source.Real(files[0])
		}
	}
	return ""
}

func hashOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// mapOf returns a script's source map, or nil.
func (t *nodeTarget) mapOf(s *loaded) *sourcemap.Map {
	s.loadMap.Do(func() {
		if s.SourceMap == "" {
			return
		}
		if t.page != "" && !strings.HasPrefix(t.page, "file:") && !strings.HasPrefix(s.SourceMap, "data:") {
			if _, s.mapFailure = t.onPageOrigin(s.URL, s.SourceMap); s.mapFailure != nil {
				return
			}
		}
		s.maps, s.mapFailure = sourcemap.Load(s.URL, s.SourceMap, t.fetchMap)
	})
	return s.maps
}

// onPageOrigin keeps a page from having us read a file, or an address that is not its own.
func (t *nodeTarget) onPageOrigin(base, reference string) (*url.URL, error) {
	page, pageErr := url.Parse(t.page)
	address, err := url.Parse(base)
	if err == nil {
		address, err = address.Parse(reference)
	}
	if err != nil || pageErr != nil || !isWeb(address) || address.Scheme != page.Scheme || address.Host != page.Host {
		return nil, errors.New("a source map is fetched only from the origin of the page that was attached to; have the build inline it")
	}
	return address, nil
}

func (t *nodeTarget) fetchMap(reference string) ([]byte, error) {
	address, err := t.onPageOrigin(t.page, reference)
	if err != nil {
		return nil, err
	}
	client := http.Client{Timeout: mapTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(address.String())
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d for %s", response.StatusCode, address.Path)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxMapBytes))
}

// roots are where a bundler or a server may have run.
func (t *nodeTarget) roots() []string { return []string{t.observer.Workspace()} }

// sourceFile returns the file that a source of the script's map is, or "".
func (t *nodeTarget) sourceFile(s *loaded, index int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, known := s.sourceFiles[index]
	if !known {
		if file = s.maps.Path(index, t.roots()...); file != "" {
			file = source.Real(file)
		} else if address, err := url.Parse(s.maps.Sources[index].URL); err == nil && isWeb(address) {
			file = t.fileEnding(address.Path, hashOfContent(s.maps.Sources[index].Content))
		}
		if s.sourceFiles == nil {
			s.sourceFiles = map[int]string{}
		}
		s.sourceFiles[index] = file
	}
	return file
}

func hashOfContent(content *string) string {
	if content == nil {
		return ""
	}
	return hashOf([]byte(*content))
}

// textOf returns what V8 compiled, or "". It runs in the loop.
func (t *nodeTarget) textOf(ctx context.Context, s *loaded) string {
	if s.text == nil {
		text, err := t.conn.ScriptSource(ctx, s.ID)
		if err != nil {
			return ""
		}
		s.text = &text
		if s.StartLine > 0 || s.StartColumn > 0 { // so that its positions are those of the page around it
			text = strings.Repeat("\n", s.StartLine) + strings.Repeat(" ", s.StartColumn) + text
		}
		if s.outline, err = script.Parse(text); err != nil {
			t.log.WithError(err).Debug("could not outline " + s.URL)
		}
	}
	return *s.text
}

// outlineOf returns a script's structure, or nil. It runs in the loop.
func (t *nodeTarget) outlineOf(ctx context.Context, s *loaded) *script.Script {
	if !s.isRuntime() && !s.isOurs() {
		t.textOf(ctx, s)
	}
	return s.outline
}
