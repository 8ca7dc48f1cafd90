package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxSpellings bounds the paths from which a member's way of spelling them is learnt.
const maxSpellings = 32

// Sources is part of target.Observer.
func (t *liveTarget) Sources() (*source.Finder, *source.Cache) {
	return t.run.sources, t.session.registry.SourceCache
}

// Workspace is part of target.Observer.
func (t *liveTarget) Workspace() string { return t.session.workspace }

// SourcePath finds the file for a location's or a hit's Source, in the member's spelling, or returns "".
func (m *Member) SourcePath(relative string) string {
	s := m.session
	s.mu.Lock()
	// A target that has ended still knows its class path, but one that runs has the better claim.
	targets := slices.Clone(s.run.targets)
	slices.Reverse(targets)
	targets = append(s.liveTargets(), targets...)
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), targetTimeout)
	defer cancel()
	for _, t := range targets {
		if paths := t.SourcePaths(ctx, relative); len(paths) > 0 {
			return m.spell(paths[0])
		}
	}
	return ""
}

// CodeLines returns the lines of a file, from and to included, that have code in any target's classes, loaded or not.
func (m *Member) CodeLines(ctx context.Context, file string, from, to int) ([]int, error) {
	file, err := m.findFile(file)
	if err != nil {
		return nil, err
	}
	var lines []int
	err = m.eachTarget(func(t *liveTarget) error {
		found, err := t.CodeLines(ctx, file, from, to)
		lines = append(lines, found...)
		return err
	})
	slices.Sort(lines)
	return slices.Compact(lines), err
}

// findFile returns the file that a client names. A name that leads to none comes back, for a back end
// to match by its end.
func (m *Member) findFile(name string) (string, error) {
	s := m.session
	for _, base := range []string{s.workspace, m.client.identity.Host.Dir()} {
		if path := source.Resolve(base, name); isFile(path) {
			if filepath.IsAbs(name) {
				m.noteSpelling(path)
			}
			return path, nil
		}
	}
	if filepath.IsAbs(name) || source.IsURI(name) {
		return source.Resolve(s.workspace, name), nil
	}
	s.mu.Lock()
	sources := s.run.sources
	s.mu.Unlock()
	switch matches := sources.Match(name); len(matches) {
	case 0:
		return name, nil
	case 1:
		return matches[0], nil
	default:
		const listed = 5
		return "", fmt.Errorf("%d files are called %s; give more of the path: %s",
			len(matches), name, strings.Join(matches[:min(listed, len(matches))], ", "))
	}
}

// checkPaths refuses what a launch.json from Windows names by a drive or a share.
func checkPaths(spec launch.Spec, workspace string) error {
	named := []string{workspace, spec.Dir, spec.Program, spec.Jar, spec.MainClass, spec.JDK, spec.JavaExec, spec.RuntimeExec}
	for _, path := range slices.Concat(named, spec.SourcePaths, spec.ClassPaths, spec.ModulePaths) {
		if err := source.CheckLocal(path); err != nil {
			return err
		}
	}
	return nil
}

// noteSpelling remembers paths as the member wrote them.
func (m *Member) noteSpelling(paths ...string) {
	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	for _, path := range paths {
		if filepath.IsAbs(path) {
			others := slices.DeleteFunc(slices.Clone(m.spellings), func(other string) bool { return other == path })
			m.spellings = slices.Concat(others[max(0, len(others)+1-maxSpellings):], []string{path})
		}
	}
}

// spell gives an editor a path as it would write it, and an agent one that is relative to the workspace if it can be.
func (m *Member) spell(path string) string {
	s := m.session
	if m.role() == Agent {
		for _, spelling := range []string{path, source.Real(path)} {
			if relative, err := filepath.Rel(s.workspace, spelling); err == nil && filepath.IsLocal(relative) {
				return relative
			}
		}
		return path
	}
	s.mu.Lock()
	samples := append([]string{m.client.identity.Host.Dir()}, m.spellings...)
	s.mu.Unlock()
	return source.Respell(path, samples)
}

func (m *Member) spellFrames(frames []target.Location) []target.Location {
	spelled := map[string]string{"": ""}
	for i, frame := range frames {
		if _, known := spelled[frame.File.Path]; !known {
			spelled[frame.File.Path] = m.spell(frame.File.Path)
		}
		frames[i].File.Path = spelled[frame.File.Path]
	}
	return frames
}
