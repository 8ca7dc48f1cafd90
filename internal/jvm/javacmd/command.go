// Package javacmd turns a launch's attributes into a java command line: it finds the main class and the class path,
// compiles what no build tool does, and keeps the line short enough for the system.
package javacmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/buildtool"
	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/jdk"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
)

// builder holds a Spec while its paths and main class are worked out.
type builder struct {
	launch.Spec
	host    launch.Host
	scratch *launch.Scratch
	java    string

	module string // of the main class, if it is run as one
	source string // the main class's file, if the Spec named that
}

// Build returns the command that runs spec with agent, a JVM option, and the main class if that is known.
// It may run a build tool or the compiler. spec.Dir is absolute.
func Build(ctx context.Context, spec launch.Spec, agent string, host launch.Host, scratch *launch.Scratch) (launch.Command, string, error) {
	if err := check(spec); err != nil {
		return launch.Command{}, "", err
	}
	java, err := jdk.FindJava(host, spec)
	if err != nil {
		return launch.Command{}, "", err
	}
	b := &builder{Spec: spec, host: host, scratch: scratch, java: java}
	b.Jar, b.ClassPaths, b.ModulePaths = b.respell(b.Jar), b.respellAll(b.ClassPaths), b.respellAll(b.ModulePaths)
	program, err := b.programArguments(ctx)
	if err != nil {
		return launch.Command{}, "", err
	}
	argv := slices.Concat([]string{java, agent}, b.encodingOptions(), spec.VMArgs, program, spec.Args)
	return launch.Command{Argv: argv, Dir: spec.Dir, Env: b.environment(argv)}, b.MainClass, nil
}

func check(spec launch.Spec) error {
	switch {
	case buildtool.HasAgent(spec.VMArgs...):
		return buildtool.ErrSecondAgent
	case spec.MainClass == "" && spec.Jar == "" && spec.Program == "":
		return errors.New("nothing to run: give a mainClass, a jar, a program, a command, or a JVM to attach to")
	case spec.Program != "" && spec.MainClass+spec.Jar != "":
		return errors.New("program cannot go with mainClass or jar; give one of them")
	case spec.Program != "" && filepath.Ext(spec.Program) != ".java":
		return fmt.Errorf("program is %s, and must be a .java file; give a jar as jar, and a script as command", spec.Program)
	case strings.HasPrefix(spec.MainClass, "-") || strings.HasPrefix(spec.MainClass, "@"):
		return fmt.Errorf("mainClass %q is not a class's name; options go in the JVM's arguments", spec.MainClass)
	case !slices.Contains([]string{"", "auto", shortenNone, shortenManifest, shortenArgfile}, spec.Shorten):
		return fmt.Errorf("shortenCommandLine is %q; give auto, none, jarmanifest or argfile", spec.Shorten)
	}
	return nil
}

func (b *builder) programArguments(ctx context.Context) ([]string, error) {
	if err := b.readMainClass(); err != nil {
		return nil, err
	}
	if err := b.resolvePaths(ctx); err != nil {
		return nil, err
	}
	var last []string
	switch {
	case b.Program != "":
		if err := b.compileProgram(ctx); err != nil {
			return nil, err
		}
	case b.MainClass == "":
		b.MainClass, _ = classpath.MainClass(b.absolute(b.Jar)) // the JVM says best what is wrong with a jar
		b.ClassPaths, last = nil, []string{"-jar", b.Jar}
	case b.Jar != "":
		b.ClassPaths = slices.Concat([]string{b.Jar}, b.ClassPaths)
	}
	switch {
	case last != nil:
	case b.module != "" && len(b.ModulePaths) > 0:
		last = []string{"-m", b.module + "/" + b.MainClass}
	case len(b.ModulePaths) > 0:
		last = []string{"--add-modules", "ALL-MODULE-PATH", b.MainClass}
	default:
		last = []string{b.MainClass}
	}
	paths, err := b.pathArguments()
	return append(paths, last...), err
}

// encodingOptions make the JVM print what the session decodes. A terminal's JVM finds its own encoding.
// JDK 19 renamed the properties of the two streams.
func (b *builder) encodingOptions() (options []string) {
	name := b.Encoding
	switch {
	case name != "":
		options = []string{"-Dfile.encoding=" + name}
	case b.Terminal != nil:
		return nil
	default:
		name = "UTF-8"
	}
	for _, stream := range []string{"stdout", "stderr", "sun.stdout", "sun.stderr"} {
		options = append(options, "-D"+stream+".encoding="+name)
	}
	return options
}

func (b *builder) getenv(name string) string {
	if value, given := b.Env[name]; given {
		return value
	}
	return b.host.Getenv(name)
}

func (b *builder) absolute(path string) string { return source.Resolve(b.Dir, path) }

// respell writes a path as java takes it. One that needs no change stays as short as it was.
func (b *builder) respell(written string) string {
	if written == "" || isPlaceholder(written) || isExclusion(written) {
		return written
	}
	if path := b.absolute(written); path != filepath.Clean(written) && path != filepath.Join(b.Dir, written) {
		return path
	}
	return written
}

// respellAll also takes apart an entry that is a whole class path, in this system's spelling or in that of Windows.
func (b *builder) respellAll(entries []string) (paths []string) {
	for _, entry := range entries {
		parts := []string{entry}
		if _, err := os.Stat(b.absolute(entry)); err != nil && entry != "" && !source.IsURI(entry) {
			parts = filepath.SplitList(strings.ReplaceAll(entry, ";", string(os.PathListSeparator)))
		}
		for _, part := range parts {
			paths = append(paths, b.respell(part))
		}
	}
	return paths
}
