package eval

import (
	"errors"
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
	if ev.missing[key] {
		return namedClass{}, nil
	}
	class, err := ev.searchClass(key)
	if class.name == "" && err == nil {
		remember(&ev.missing, key, func() bool { return true })
	}
	return class, err
}

func (ev evaluator) searchClass(key classKey) (namedClass, error) {
	name := key.name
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
		if class, err := ev.loadFrom(candidate, key.from); class != nil || err != nil {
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
	if ev.isHover() {
		return notFound("no loaded class named %s is visible here; evaluate it in the debug console to have it loaded", name)
	}
	if ev.Reading.Level < capture.Eval {
		return notFound("no loaded class named %s is visible here; give its package too, or set allowEval to have it loaded", name)
	}
	return notFound("no class named %s is visible here; check its spelling and its package", name)
}
