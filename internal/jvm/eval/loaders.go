package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// loadedClass returns the class that a binary name means to another class, or nil if that is not loaded.
func (ev evaluator) loadedClass(name string, from *mirror.Class) (*mirror.Type, error) {
	key := classKey{from: from, name: name}
	if cached, ok := ev.classes.Load(key); ok {
		return cached.(*mirror.Type), nil
	}
	if ev.missing[key] {
		return nil, nil
	}
	var class *mirror.Class
	classes, err := ev.Reader.ClassesNamed(name)
	if len(classes) == 1 && isJDK(name) {
		class = classes[0]
	} else if len(classes) > 0 {
		class, err = ev.visibleFrom(from, classes)
	}
	if class == nil || err != nil {
		remember(&ev.missing, key, func() bool { return err == nil })
		return nil, err
	}
	found, err := ev.Reader.Type(class)
	if err == nil {
		ev.classes.Store(key, found)
	}
	return found, err
}

// visibleFrom picks, among classes of one name, the one that a class's loader gives it, or nil. Code of a framework
// may also name the one class that a loader beneath its own has.
func (ev evaluator) visibleFrom(from *mirror.Class, classes []*mirror.Class) (*mirror.Class, error) {
	r := ev.Reader
	loaders, err := mirror.Map(r, append([]*mirror.Class{from}, classes...), r.Loader)
	if err != nil {
		return nil, err
	}
	own, theirs := loaders[0], loaders[1:]
	if at := slices.Index(theirs, own); at >= 0 {
		return classes[at], nil
	}
	chains, err := mirror.Map(r, loaders, ev.withParents)
	if err != nil {
		return nil, err
	}
	if len(classes) == 1 && (slices.Contains(chains[0], theirs[0]) || slices.Contains(chains[1], own)) {
		return classes[0], nil
	}
	for _, loader := range chains[0] {
		if at := slices.Index(theirs, loader); at >= 0 {
			return classes[at], nil
		}
		if loader == 0 {
			break
		}
		// Loaders need not ask their parents, so what one has resolved already comes first.
		visible, err := mirror.Await(r, r.VM.Conn.VisibleClasses(loader))
		if err != nil {
			return nil, err
		}
		for _, class := range classes {
			if slices.Contains(visible, jdwp.Type{Kind: class.Kind, ID: class.ID}) {
				return class, nil
			}
		}
	}
	if slices.ContainsFunc(chains[1:], func(chain []jdwp.ObjectID) bool { return slices.Contains(chain, own) }) {
		return nil, fmt.Errorf("%d class loaders have a class %s, and that of %s is none of them; use a frame of the application",
			len(classes), classes[0].Name, from.Name)
	}
	return nil, nil
}

// withParents lists a loader and those above it, ending with the bootstrap loader.
func (ev evaluator) withParents(loader jdwp.ObjectID) ([]jdwp.ObjectID, error) {
	const mostParents = 64
	chain := []jdwp.ObjectID{loader}
	for loader != 0 && len(chain) < mostParents {
		parent, err := ev.jdkField(value{Value: jdwp.ObjectValue(loader)}, "java.lang.ClassLoader", "parent")
		if err != nil {
			return nil, err
		}
		loader = parent.Object()
		chain = append(chain, loader)
	}
	return chain, nil
}

// require returns a class, and loads it if need be and the level allows.
func (ev evaluator) require(class namedClass) (*mirror.Type, error) {
	if class.loaded != nil {
		return class.loaded, nil
	}
	if err := ev.needEval("the program has not loaded " + class.name + ", and loading it"); err != nil {
		return nil, err
	}
	loaded, err := ev.loadFrom(class.name, ev.Frame.Method.Owner)
	if loaded == nil && err == nil {
		err = notFound("the loader of %s finds no class %s", ev.Frame.Method.Owner.Name, class.name)
	}
	return loaded, err
}

// loadFrom has a class's loader load and initialise another, and returns nil if there is none of that name.
// It calls Class.forName, since JDWP has no command that loads a class.
func (ev evaluator) loadFrom(name string, from *mirror.Class) (*mirror.Type, error) {
	loader, err := ev.Reader.Loader(from)
	if err != nil {
		return nil, err
	}
	javaName, err := ev.inJVM(stringValue(name))
	if err != nil {
		return nil, err
	}
	class, err := ev.runJDK("java.lang.Class", "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)",
		javaName, jdwp.BoolValue(true), jdwp.ObjectValue(loader))
	if thrown := (*thrownError)(nil); errors.As(err, &thrown) && thrown.class == "java.lang.ClassNotFoundException" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	reflected, err := ev.reflected(class)
	if err != nil {
		return nil, err
	}
	return ev.Reader.Type(reflected)
}

// reflected returns the class that a java.lang.Class object stands for.
func (ev evaluator) reflected(classObject jdwp.Value) (*mirror.Class, error) {
	ref, err := mirror.Await(ev.Reader, ev.Reader.VM.Conn.ReflectedType(classObject.Object()))
	if err != nil {
		return nil, err
	}
	return ev.Reader.Class(ref.Kind, ref.ID)
}
