package javacmd

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/jdk"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
)

// maxWalked bounds the search of a folder for sources or jars.
const maxWalked = 20_000

// plainPaths serves a folder without a build tool. Its sources are compiled afresh, so no class can be stale.
// Where there are none, it gives the folders that editors compile into.
func (b *builder) plainPaths(ctx context.Context, file string) ([]string, error) {
	libraries := b.libraries()
	if filepath.Ext(file) != ".java" {
		var outputs []string
		for _, pattern := range []string{"bin", "classes", "out", "out/production/*", "build/classes"} {
			matches, _ := fs.Glob(os.DirFS(b.Dir), pattern)
			for _, match := range matches {
				outputs = append(outputs, b.absolute(match))
			}
		}
		return append(outputs, libraries...), nil
	}
	root, err := sourceRoot(file)
	if err != nil {
		return nil, err
	}
	needed := slices.Concat(b.fill(b.ClassPaths, libraries, b.ClassPaths), b.fill(b.ModulePaths, nil, b.ModulePaths))
	// All files, for the classes that are loaded by name; but one that is broken matters only if the main class needs it.
	classes, err := b.compile(ctx, root, needed, append(filesUnder(root, ".java"), file))
	if err != nil && ctx.Err() == nil {
		classes, err = b.compile(ctx, root, needed, []string{file})
	}
	if b.module != "" {
		return append([]string{classes}, libraries...), err
	}
	return append([]string{classes, root}, libraries...), err // the root has the resources
}

func (b *builder) libraries() []string {
	for _, dir := range []string{b.Dir, b.Workspace} {
		if jars := filesUnder(filepath.Join(dir, "lib"), ".jar"); len(jars) > 0 {
			return jars
		}
	}
	return nil
}

// compileProgram does what java's own source launcher does, which JDK 8 lacks and which keeps no names of locals.
func (b *builder) compileProgram(ctx context.Context) error {
	root, err := sourceRoot(b.source)
	if err != nil {
		return fmt.Errorf("program: %w", err)
	}
	classes, err := b.compile(ctx, root, slices.Concat(b.ClassPaths, b.ModulePaths), []string{b.source})
	if err != nil {
		return err
	}
	b.ClassPaths = slices.Concat([]string{classes}, b.ClassPaths)
	index, file := classpath.New("", []string{classes}), filepath.Base(b.source)
	for _, name := range index.Names(ctx) {
		class, ok := index.Class(ctx, name)
		if !ok || class.SourceFile != file || !slices.ContainsFunc(class.Methods, func(m classfile.Method) bool { return m.Name == "main" }) {
			continue
		}
		if b.MainClass == "" || strings.HasSuffix("."+name+".java", "."+file) {
			b.MainClass = name
		}
	}
	if b.MainClass == "" {
		return fmt.Errorf("no class in %s has a main method", b.source)
	}
	return nil
}

// compile returns the folder of the classes. The arguments go in a file, which javac takes on every JDK.
func (b *builder) compile(ctx context.Context, root string, paths, files []string) (string, error) {
	javac, err := jdk.FindJavac(b.java)
	if err != nil {
		return "", err
	}
	classes, err := b.scratch.Path("classes")
	if err == nil {
		err = os.MkdirAll(classes, 0o700)
	}
	if err != nil {
		return "", err
	}
	sources := append(filesUnder(root, ".java"), files[len(files)-1])
	copies, err := b.convert(root, sources)
	if err != nil {
		return "", err
	}
	paths = append(b.expand(paths), classes)
	args := []string{"-g", "-encoding", "UTF-8", "-nowarn", "-d", classes, "-sourcepath", joinPaths([]string{copies.dir, root}), "-cp", joinPaths(paths)}
	if b.module != "" {
		args = append(args, "--module-path", joinPaths(paths[:len(paths)-1]))
	}
	if release := jdk.Release(b.java); release > 0 && slices.Contains(b.VMArgs, "--enable-preview") {
		args = append(args, "--enable-preview", "--source", strconv.Itoa(release))
	}
	args = append(args, copies.replace(files)...)
	argfile, err := b.scratch.Write("javac-arguments", argfileOf(args))
	if err != nil {
		return "", err
	}
	argv := []string{javac, "-J-XX:TieredStopAtLevel=1", "@" + argfile}
	if _, err := launch.RunTool(ctx, b.host, launch.Command{Argv: argv, Dir: b.Dir, Env: b.environment(slices.Concat(args, sources))}); err != nil {
		return "", fmt.Errorf("cannot compile %s: %w", files[len(files)-1], copies.explain(err))
	}
	return classes, nil
}

// sourceRoot returns the folder in which a file's package begins, or the file's own if its folders do not follow that.
func sourceRoot(file string) (string, error) {
	pkg, err := source.Package(file)
	dir := filepath.Dir(file)
	if root, follows := strings.CutSuffix(dir, filepath.FromSlash("/"+strings.ReplaceAll(pkg, ".", "/"))); follows && root != "" {
		return root, err
	}
	return dir, err
}

func filesUnder(dir, ending string) (files []string) {
	walked := 0
	dir += string(filepath.Separator) // or a link to a folder would not be entered
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch walked++; {
		case walked > maxWalked:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && path != dir && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && filepath.Ext(path) == ending:
			files = append(files, path)
		}
		return nil
	})
	return files
}
