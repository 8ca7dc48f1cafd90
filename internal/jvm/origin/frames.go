package origin

import (
	"context"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Describe names a location as users know it: inlined code has the file and line where it was written.
func Describe(r *mirror.Reader, at jdwp.Location) (target.Location, error) {
	class, err := r.Class(at.Kind, at.Class)
	if err != nil {
		return target.Location{}, err
	}
	location := target.Location{Class: class.Name}
	var code Code
	err = r.All(
		func() (err error) { code, err = Of(r, class); return err },
		func() error {
			method, err := r.MethodAt(at)
			if err == nil {
				location.Method = method.Name
				location.Line, err = r.LineAt(method, at.Index)
			}
			return err
		})
	written, ok := code.Written(location.Line)
	if !ok {
		written, ok = code.Map.Call(location.Line)
	}
	if location.Source, location.Line = written.Source, written.Line; !ok {
		location.Source, location.Line = code.Source, -1
	}
	return location, err
}

// Frames describes the frames of a stopped thread, with their files. That takes no more round trips than Describe.
func (l *Locator) Frames(ctx context.Context, r *mirror.Reader, stack []jdwp.Location) ([]target.Location, error) {
	files := map[jdwp.Location]*mirror.Cell[target.File]{} // a deep stack repeats itself
	return mirror.Map(r, stack, func(at jdwp.Location) (frame target.Location, err error) {
		if files[at] == nil {
			files[at] = &mirror.Cell[target.File]{}
		}
		var file target.File
		err = r.All(
			func() (err error) { frame, err = Describe(r, at); return err },
			func() (err error) {
				file, err = files[at].Load(r, func() (target.File, error) { return l.locate(ctx, r, at) })
				return err
			})
		frame.File = file
		return frame, err
	})
}

func (l *Locator) locate(ctx context.Context, r *mirror.Reader, at jdwp.Location) (target.File, error) {
	class, err := r.Class(at.Kind, at.Class)
	if err != nil {
		return target.File{}, err
	}
	code, err := Of(r, class)
	relative := code.Source
	if err == nil && code.Map != nil {
		var frame target.Location
		frame, err = Describe(r, at)
		relative = frame.Source
	}
	files := l.Find(ctx, relative)
	if err != nil || len(files) == 0 {
		return target.File{}, err
	}
	method, err := r.MethodAt(at)
	switch {
	case err != nil:
	case len(files) == 1 && l.Cache.Holds(files[0]):
		// Nobody edits a file from an archive, and the JDK's classes are large, so the frame's method must do.
		code, err = withMethods(r, class, []*mirror.Method{method})
	default:
		code, err = Whole(r, class)
	}
	return l.Best(files, relative, code), err
}
