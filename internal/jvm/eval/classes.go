package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// usualPackages are tried after all that the source imports, so that Arrays or BigDecimal need no package.
var usualPackages = []string{"java.util", "java.util.stream", "java.math", "java.time"}

// classKey names a lookup in an Expression's cache.
type classKey struct {
	from     *mirror.Class
	name     string
	inSource bool // the name is as the source would write it, not a binary name
}

// namedClass is a class that a name stands for. The zero value is none.
type namedClass struct {
	name   string
	loaded *mirror.Type // nil while the JVM has not loaded it
}

func (ev evaluator) imports() []string {
	if ev.Imports == nil {
		return nil
	}
	return ev.Imports()
}

// findClass resolves a simple or qualified name as the frame's source would.
func (ev evaluator) findClass(name string) (namedClass, error) {
	key := classKey{from: ev.Frame.Method.Owner, name: name, inSource: true}
	if cached, ok := ev.classes.Load(key); ok {
		class := cached.(*mirror.Type)
		return namedClass{class.Name, class}, nil
	}
	candidates, exists, err := ev.candidatesFor(name)
	if err != nil {
		return namedClass{}, err
	}
	loaded, err := mirror.Map(ev.Reader, candidates, func(name string) (*mirror.Type, error) { return ev.loadedClass(name, key.from) })
	if err != nil {
		return namedClass{}, err
	}
	for i, candidate := range candidates {
		if loaded[i] != nil {
			ev.classes.Store(key, loaded[i])
			return namedClass{candidate, loaded[i]}, nil
		}
		if slices.Contains(exists, candidate) {
			return namedClass{name: candidate}, nil
		}
	}
	if ev.Reading.Level < capture.Eval || !isCapitalised(name[strings.LastIndexByte(name, '.')+1:]) {
		return namedClass{}, nil
	}
	for _, candidate := range candidates {
		if class, err := ev.load(candidate); class != nil || err != nil {
			return namedClass{candidate, class}, err
		}
	}
	return namedClass{}, nil
}

func isCapitalised(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// candidatesFor lists the binary names that a name may stand for, in the order of Java's scopes,
// and some names of classes that are known to exist.
func (ev evaluator) candidatesFor(name string) (candidates, exists []string, err error) {
	var members []string
	for class, err := range ev.enclosingClasses() {
		if err != nil {
			return nil, nil, err
		}
		pool, err := ev.Reader.Pool(class.Class)
		if err != nil && !errors.Is(err, jdwp.ErrNotImplemented) {
			return nil, nil, err
		}
		exists = append(exists, pool.ClassNames()...)
		members = append(members, memberNames(class, name)...)
	}
	if at := strings.LastIndexByte(name, '.'); at >= 0 {
		outer, err := ev.findClass(name[:at])
		switch {
		case outer.loaded != nil:
			return memberNames(outer.loaded, name[at+1:]), exists, err
		case outer.name != "":
			return []string{outer.name + "$" + name[at+1:]}, exists, err
		}
		return []string{name, binaryName(name)}, exists, err
	}
	var single, onDemand []string
	for _, declaration := range ev.imports() {
		imported := strings.TrimPrefix(declaration, "static ")
		if prefix, isOnDemand := strings.CutSuffix(imported, "*"); isOnDemand {
			onDemand = append(onDemand, binaryName(prefix+name))
		} else if strings.HasSuffix(imported, "."+name) {
			single = append(single, binaryName(imported))
			if imported == declaration { // a static import may name a field instead
				exists = append(exists, binaryName(imported))
			}
		}
	}
	// The classes that the code uses show what it imports when no source is at hand, and name its local classes.
	used := slices.DeleteFunc(slices.Clone(exists), func(class string) bool { return simpleName(class) != name })
	if !isCapitalised(name) {
		return slices.Concat(single, used), exists, nil
	}
	own := ev.Frame.Method.Owner
	topLevel, _, _ := strings.Cut(own.Name, "$")
	nested := slices.DeleteFunc(slices.Clone(used), func(class string) bool { return !strings.HasPrefix(class, topLevel+"$") })
	implicit := []string{strings.TrimPrefix(own.Package()+"."+name, "."), "java.lang." + name}
	if ev.imports() == nil && !slices.ContainsFunc(used, func(class string) bool { return slices.Contains(implicit, class) }) {
		single = used
	}
	candidates = slices.Concat(members, nested, single, implicit[:1], onDemand, implicit[1:], used)
	for _, usual := range usualPackages {
		candidates = append(candidates, usual+"."+name)
	}
	return candidates, exists, nil
}

// memberNames lists the names that a member class, declared or inherited, would have.
func memberNames(class *mirror.Type, name string) []string {
	var names []string
	for super := range class.Supertypes() {
		if super.Name != "java.lang.Object" {
			names = append(names, super.Name+"$"+name)
		}
	}
	return names
}

// binaryName turns "java.util.Map.Entry" into "java.util.Map$Entry", going by capitals.
func binaryName(dotted string) string {
	parts := strings.Split(dotted, ".")
	at := slices.IndexFunc(parts, isCapitalised)
	if at < 0 {
		return dotted
	}
	return strings.Join(append(parts[:at:at], strings.Join(parts[at:], "$")), ".")
}

// staticImports yields the loaded classes from which the source may import a static member.
func (ev evaluator) staticImports(member string) iter.Seq2[*mirror.Type, error] {
	return func(yield func(*mirror.Type, error) bool) {
		for _, suffix := range []string{"." + member, ".*"} {
			for _, declaration := range ev.imports() {
				imported, isStatic := strings.CutPrefix(declaration, "static ")
				name, matches := strings.CutSuffix(imported, suffix)
				if !isStatic || !matches {
					continue
				}
				class, err := ev.loadedClass(binaryName(name), ev.Frame.Method.Owner)
				if class == nil && err == nil && suffix != ".*" {
					class, err = ev.require(namedClass{name: binaryName(name)})
				}
				if (class != nil || err != nil) && (!yield(class, err) || err != nil) {
					return
				}
			}
		}
	}
}

// loadedClass returns the class that a binary name means to another class, or nil if none is loaded.
func (ev evaluator) loadedClass(name string, from *mirror.Class) (*mirror.Type, error) {
	key := classKey{from: from, name: name}
	if cached, ok := ev.classes.Load(key); ok {
		return cached.(*mirror.Type), nil
	}
	classes, err := ev.Reader.ClassesNamed(name)
	if len(classes) == 0 || err != nil {
		return nil, err
	}
	class := classes[0]
	if len(classes) > 1 {
		if class, err = ev.visibleFrom(from, classes); err != nil {
			return nil, err
		}
	}
	found, err := ev.Reader.Type(class)
	if err == nil {
		ev.classes.Store(key, found)
	}
	return found, err
}

// visibleFrom picks, among classes of one name, the one that a class's loader gives it.
func (ev evaluator) visibleFrom(from *mirror.Class, classes []*mirror.Class) (*mirror.Class, error) {
	const mostParents = 64
	r := ev.Reader
	loaders, err := mirror.Map(r, append([]*mirror.Class{from}, classes...), r.Loader)
	if err != nil {
		return nil, err
	}
	loaderType, err := r.JDKType("java.lang.ClassLoader")
	if err != nil {
		return nil, err
	}
	loader := loaders[0]
	for range mostParents {
		if at := slices.Index(loaders[1:], loader); at >= 0 {
			return classes[at], nil
		}
		if loader == 0 {
			break
		}
		visible, err := mirror.Await(r, r.VM.Conn.VisibleClasses(loader))
		if err != nil {
			return nil, err
		}
		for _, class := range classes {
			if slices.Contains(visible, jdwp.Type{Kind: class.Kind, ID: class.ID}) {
				return class, nil
			}
		}
		parent, err := r.Field(loader, loaderType.Field("parent"))
		if err != nil {
			return nil, err
		}
		loader = parent.Object()
	}
	return nil, fmt.Errorf("%d class loaders have a class %s, and the loader of %s is none of them", len(classes), classes[0].Name, from.Name)
}

// require returns a class, and loads it if need be and the level allows.
func (ev evaluator) require(class namedClass) (*mirror.Type, error) {
	if class.loaded != nil {
		return class.loaded, nil
	}
	if err := ev.needEval("the program has not loaded " + class.name + ", and loading it"); err != nil {
		return nil, err
	}
	loaded, err := ev.load(class.name)
	if loaded == nil && err == nil {
		err = notFound("the loader of %s finds no class %s", ev.Frame.Method.Owner.Name, class.name)
	}
	return loaded, err
}

// load has the frame's loader load and initialise a class. It returns nil if there is no such class.
func (ev evaluator) load(name string) (*mirror.Type, error) {
	return ev.loadFrom(name, ev.Frame.Method.Owner)
}

// loadFrom calls Class.forName, since JDWP has no command that loads a class.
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

// startsWithClass reports whether x is a dotted name whose first part is no variable.
func (ev evaluator) startsWithClass(x syntax.Expr) bool {
	for {
		switch node := x.(type) {
		case *syntax.Field:
			x = node.X
		case *syntax.Name:
			found, err := ev.dryRun().lookUp(node.Name)
			return found == nil && err == nil
		default:
			return false
		}
	}
}

// classNamedBy returns the class that the X of X.member names, or nil if X is a value.
func (ev evaluator) classNamedBy(x syntax.Expr) (*mirror.Type, error) {
	if !ev.startsWithClass(x) {
		return nil, nil
	}
	if field, isField := x.(*syntax.Field); isField {
		if outer, err := ev.classNamedBy(field.X); err != nil || outer != nil && outer.Field(field.Name) != nil {
			return nil, err
		}
	}
	name, _ := syntax.DottedName(x)
	class, err := ev.findClass(name)
	if class.name == "" || err != nil {
		return nil, err
	}
	return ev.require(class)
}

// resolveType returns the signature of a written type, and the class of its elements unless they are primitive.
func (ev evaluator) resolveType(t syntax.Type) (staticType, namedClass, error) {
	brackets := staticType(strings.Repeat("[", t.Dims))
	if signature := mirror.Signature(t.Name); len(signature) == 1 {
		return brackets + staticType(signature), namedClass{}, nil
	}
	class, err := ev.findClass(t.Name)
	if class.name == "" && err == nil {
		err = ev.unknownClass(t.Name)
	}
	return brackets + classType(class.name), class, err
}

func (ev evaluator) unknownClass(name string) error {
	if ev.Reading.Level < capture.Eval {
		return notFound("no loaded class named %s is visible here; give its package too, or set allowEval to have it loaded", name)
	}
	return notFound("no class named %s is visible here; check its spelling and its package", name)
}
