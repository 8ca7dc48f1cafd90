package javacmd

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/jvm/buildtool"
	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/source"
)

// The entries that stand for a project's own path, as Microsoft's Java debugger spells them.
const (
	autoPath    = "$Auto"
	runtimePath = "$Runtime"
	testPath    = "$Test"
)

const listedCandidates = 5

func isPlaceholder(entry string) bool {
	return entry == autoPath || entry == runtimePath || entry == testPath
}

func isExclusion(entry string) bool { return strings.HasPrefix(entry, "!") }

// readMainClass takes "module/class" apart, and accepts a source file, which is what an editor's ${file} becomes.
func (b *builder) readMainClass() error {
	ending := filepath.Ext(b.MainClass)
	if b.Program != "" {
		b.source = b.absolute(b.Program)
		return nil
	}
	if ending != ".java" && ending != ".kt" {
		if module, class, found := strings.Cut(b.MainClass, "/"); found && !strings.Contains(class, "/") && b.mayBeModular(module) {
			b.module, b.MainClass = module, class
		}
		b.MainClass = strings.ReplaceAll(b.MainClass, "/", ".")
		return nil
	}
	b.source = b.absolute(b.MainClass)
	pkg, err := source.Package(b.source)
	if err != nil {
		return fmt.Errorf("mainClass: %w", err)
	}
	name := strings.TrimSuffix(filepath.Base(b.source), ending)
	if ending == ".kt" && name != "" {
		first, size := utf8.DecodeRuneInString(name)
		name = string(unicode.ToUpper(first)) + name[size:] + "Kt"
	}
	b.MainClass = strings.TrimPrefix(pkg+"."+name, ".")
	return nil
}

// mayBeModular tells "app/app.Main" from "app/Main", which java takes for app.Main. A module has no default package.
func (b *builder) mayBeModular(module string) bool {
	return strings.Contains(strings.TrimPrefix(b.MainClass, module), ".")
}

// resolvePaths replaces the placeholders and applies the exclusions.
func (b *builder) resolvePaths(ctx context.Context) error {
	given := slices.Concat(b.ClassPaths, b.ModulePaths)
	placeholder, absent := "", b.lacksPaths(given)
	for _, candidate := range []string{runtimePath, autoPath, testPath} { // the widest wins
		if slices.Contains(given, candidate) {
			placeholder = candidate
		}
	}
	var resolved []string
	if placeholder != "" || absent {
		var err error
		if resolved, err = b.projectPaths(ctx, cmp.Or(placeholder, autoPath), absent); err != nil {
			return err
		}
	}
	var forClasses, forModules []string
	if b.module != "" && (absent || slices.ContainsFunc(b.ModulePaths, isPlaceholder)) {
		forModules = resolved
	} else {
		forClasses = resolved
	}
	b.ClassPaths, b.ModulePaths = b.fill(b.ClassPaths, forClasses, given), b.fill(b.ModulePaths, forModules, given)
	return nil
}

// lacksPaths reports that nothing tells the JVM where the main class is, not even its default of the working directory.
func (b *builder) lacksPaths(given []string) bool {
	inOptions := slices.ContainsFunc(b.VMArgs, func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return slices.Contains([]string{"-cp", "-classpath", "--class-path", "-Djava.class.path", "-p", "--module-path"}, option)
	})
	return b.MainClass != "" && b.Jar == "" && !inOptions && !slices.ContainsFunc(given, func(entry string) bool { return !isExclusion(entry) })
}

// fill puts resolved at the first placeholder, or else last.
func (b *builder) fill(entries, resolved, exclusions []string) []string {
	at := slices.IndexFunc(entries, isPlaceholder)
	if at < 0 {
		at = len(entries)
	}
	var excluded []string
	for _, entry := range exclusions {
		if isExclusion(entry) {
			excluded = append(excluded, b.absolute(entry[1:])+string(filepath.Separator))
		}
	}
	return slices.DeleteFunc(slices.Concat(entries[:at], resolved, entries[at:]), func(entry string) bool {
		path := b.absolute(entry) + string(filepath.Separator)
		return isPlaceholder(entry) || isExclusion(entry) ||
			slices.ContainsFunc(excluded, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	})
}

// projectPaths builds the main class's project. With optional, the JVM's default class path may do instead.
func (b *builder) projectPaths(ctx context.Context, placeholder string, optional bool) ([]string, error) {
	if optional && b.source == "" {
		byDefault := filepath.SplitList(cmp.Or(b.getenv("CLASSPATH"), "."))
		if _, found := classpath.New(b.Dir, byDefault).Class(ctx, b.MainClass); found {
			return nil, nil
		}
	}
	file, err := b.findSource()
	if err != nil {
		return nil, err
	}
	project, found := buildtool.FindProject(cmp.Or(file, b.findProjectFolder()), b.Workspace)
	var paths []string
	switch {
	case found:
		sourceSet := map[string]string{autoPath: project.SourceSet(), runtimePath: buildtool.MainSources, testPath: buildtool.TestSources}
		paths, err = project.ClassPath(ctx, buildtool.Tool{Host: b.host, Env: b.environment([]string{file}), Scratch: b.scratch}, sourceSet[placeholder])
	case b.Program != "":
		paths = b.libraries()
	default:
		paths, err = b.plainPaths(ctx, file)
	}
	if err != nil || b.Program != "" || b.MainClass == "" {
		return paths, err
	}
	if _, found := classpath.New(b.Dir, slices.Concat(paths, b.ClassPaths, []string{b.Jar})).Class(ctx, b.MainClass); found {
		return paths, nil
	}
	if file == "" {
		return nil, fmt.Errorf("%s has no source file in %s, and no class on the class path that was worked out there; "+
			"give its full name, or its class path", b.MainClass, b.Workspace)
	}
	return nil, fmt.Errorf("%s is not compiled into the class path that %s stands for; check that the build compiles %s, "+
		"or give the class path", b.MainClass, placeholder, file)
}

// findSource returns the main class's file, or "" if it has none here.
func (b *builder) findSource() (string, error) {
	if b.source != "" || b.MainClass == "" {
		return b.source, nil
	}
	outer, _, _ := strings.Cut(b.MainClass, "$")
	dot := strings.LastIndex(outer, ".")
	pkg, name := outer[:max(0, dot)], outer[dot+1:]
	roots := []string{b.Dir, b.Workspace}
	for _, root := range b.SourcePaths {
		roots = append(roots, b.absolute(root))
	}
	finder := source.NewFinder(roots...)
	files := slices.Concat(finder.Match(name+".java"), finder.Match(strings.TrimSuffix(name, "Kt")+".kt"))
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		declared, err := source.Package(file)
		return err != nil || declared != pkg
	})
	files = prefer(files, func(file string) bool {
		project, found := buildtool.FindProject(file, b.Workspace)
		return found && project.IsCalled(b.Project)
	})
	files = prefer(files, func(file string) bool { return source.Within(b.Dir, file) })
	switch len(files) {
	case 0:
		return "", nil
	case 1:
		return files[0], nil
	}
	return "", fmt.Errorf("%d files hold %s; choose one with projectName, or give its path as mainClass: %s",
		len(files), b.MainClass, strings.Join(files[:min(len(files), listedCandidates)], ", "))
}

// prefer returns the files that are wanted, or all if none is.
func prefer(files []string, wanted func(string) bool) []string {
	if some := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !wanted(file) }); len(some) > 0 {
		return some
	}
	return files
}

// findProjectFolder serves a main class that comes from a library.
func (b *builder) findProjectFolder() string {
	if b.Project == "" {
		return b.Dir
	}
	finder := source.NewFinder(b.Dir, b.Workspace)
	for _, name := range buildtool.BuildFiles() {
		for _, file := range finder.Match(name) {
			if project, _ := buildtool.FindProject(filepath.Dir(file), ""); project.IsCalled(b.Project) {
				return filepath.Dir(file)
			}
		}
	}
	return b.Dir
}
