package bind

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/source"
)

// fileSelector picks the classes that were compiled from a file. A class records only its file's name,
// so the package tells files of one name apart.
type fileSelector struct {
	name         string
	folder       string // with slashes
	packageName  string
	packageKnown bool
	path         string // empty when the file is not at hand
	// inlines says that the file's lines may be in any Kotlin class.
	inlines bool
	// rivals are other files of the same name and package. outranked says that the class path has the classes of one.
	rivals    []string
	outranked bool
}

// selectFile takes a path, or the end of one.
func (b *Binder) selectFile(ctx context.Context, file string) *fileSelector {
	slashed := strings.ReplaceAll(file, `\`, "/")
	s := &fileSelector{name: path.Base(slashed), folder: path.Dir(slashed), inlines: source.IsKotlin(file)}
	if !filepath.IsAbs(file) {
		return s
	}
	declared, err := source.Package(file)
	if err != nil {
		return s
	}
	s.packageName, s.packageKnown, s.path = declared, true, file
	if text := b.Sources.Text(file); text != nil {
		s.inlines = text.Inlines
	}
	var runs bool
	if s.rivals, runs = b.Sources.Rivals(ctx, file, s.relative()); runs {
		b.Sources.Choose(s.relative(), file)
	}
	s.outranked = !runs
	return s
}

// selectSource takes a Kotlin file as its classes name it.
func (b *Binder) selectSource(ctx context.Context, relative string) *fileSelector {
	s := &fileSelector{name: path.Base(relative), packageName: packageOfSource(relative), packageKnown: true, inlines: true}
	if files := b.Sources.Find(ctx, relative); len(files) == 1 {
		if text := b.Sources.Text(files[0]); text != nil {
			s.inlines = text.Inlines
		}
	}
	return s
}

func packageOfSource(relative string) string {
	return mirror.PackageOf(strings.ReplaceAll(strings.TrimSuffix(relative, path.Base(relative)), "/", "."))
}

// relative needs the package to be known.
func (s *fileSelector) relative() string {
	return path.Join(strings.ReplaceAll(s.packageName, ".", "/"), s.name)
}

// inPackage lets the folders of a file that cannot be read stand in for its package. Kotlin's need not tell it.
func (s *fileSelector) inPackage(name string) bool {
	if s.packageKnown {
		return name == s.packageName
	}
	folders := "/" + strings.ReplaceAll(name, ".", "/")
	return s.folder == "." || folders == "/" || source.IsKotlin(s.name) ||
		strings.HasSuffix("/"+s.folder, folders) || strings.HasSuffix(folders, "/"+s.folder)
}

// mayHold judges by a class's name alone.
func (s *fileSelector) mayHold(className string) bool {
	return s.inPackage(mirror.PackageOf(className)) || s.inlines && !IsJDK(className)
}

// is reports whether a source, as a class names it, is the file.
func (s *fileSelector) is(relative string) bool {
	return path.Base(relative) == s.name && s.inPackage(packageOfSource(relative))
}

// holds reports whether a class has code from the file.
func (s *fileSelector) holds(r *mirror.Reader, class *mirror.Class) (bool, error) {
	code, err := origin.Of(r, class)
	if err != nil || !s.is(code.Source) && !code.Map.Has(s.is) {
		return false, err
	}
	if !s.outranked {
		return true, nil
	}
	// The class path speaks only for the loader that reads it.
	loader, err := r.Loader(class)
	if err != nil || loader == 0 {
		return false, err
	}
	loaderType, err := r.TypeOf(loader)
	return err == nil && !strings.HasSuffix(loaderType.Name, "$AppClassLoader"), err
}

// stem is the name that the file's main class has, as a rule.
func (s *fileSelector) stem() string { return strings.TrimSuffix(s.name, path.Ext(s.name)) }

func (s *fileSelector) whyOutranked() string {
	return fmt.Sprintf("this program's class path has the classes of %s, not those of this file; set the breakpoint there", s.rivals[0])
}

// CodeLines returns the lines of a file that have code, in the loaded classes or in those on the class path.
func (b *Binder) CodeLines(ctx context.Context, r *mirror.Reader, file string) ([]int, error) {
	s := &Site{binder: b, byFile: b.selectFile(ctx, file)}
	s.byFile.inlines = false // a file's own classes have all its lines
	loaded, err := s.candidates(r)
	var lines []int
	isLoaded := map[string]bool{}
	for batch := range slices.Chunk(loaded, classesPerBatch) {
		if err != nil {
			return nil, err
		}
		_, err = mirror.Map(r, batch, func(class *mirror.Class) (struct{}, error) {
			holds, err := s.byFile.holds(r, class)
			if isLoaded[class.Name] = true; holds {
				var code origin.Code
				code, err = origin.Whole(r, class)
				lines = append(lines, code.Lines(s.byFile.is)...)
			}
			return struct{}{}, ignoreUnloaded(err)
		})
	}
	if !s.byFile.outranked {
		names := slices.DeleteFunc(s.namesOnClassPath(ctx), func(name string) bool { return isLoaded[name] })
		for _, name := range names[:min(len(names), maxClassFiles)] {
			if class, ok := b.ClassPath.Class(ctx, name); ok {
				lines = append(lines, origin.InFile(class).Lines(s.byFile.is)...)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines), err
}
