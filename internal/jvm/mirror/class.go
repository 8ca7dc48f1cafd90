package mirror

import (
	"errors"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvm/smap"
	"github.com/tandem-debug/tandem/jdwp"
)

// Class is a loaded class, interface or array type. There is one *Class for each, so pointers compare.
// Only its name is read at first; Type adds the hierarchy and the fields.
type Class struct {
	ID        jdwp.TypeID
	Kind      jdwp.TypeTag
	Signature string
	Name      string // "java.util.Map$Entry", "int[]"

	linked     Cell[*Type]
	loader     Cell[jdwp.ObjectID]
	generic    Cell[string]
	loaderName Cell[string]
	sourceFile Cell[string]
	sourceMap  Cell[*smap.Map]
	methods    Cell[[]*Method]
	pool       Cell[classfile.Pool]

	initialized atomic.Bool
}

// Package returns the class's package, "" for the default one.
func (c *Class) Package() string { return PackageOf(c.Name) }

// PackageOf returns the package in a class's name.
func PackageOf(className string) string {
	return className[:max(0, strings.LastIndexByte(className, '.'))]
}

var proxyName = regexp.MustCompile(`(^|\.)\$Proxy\d+$|\$\$\w*(CGLIB|Guice|Javassist|javassist)|\$(ByteBuddy|HibernateProxy|MockitoMock)(\$|$)|_\$\$_(jvst|javassist)`)

// IsProxyName reports whether a class is one that the JDK, CGLIB, ByteBuddy, Hibernate or the like generated
// to stand in for another object.
func IsProxyName(className string) bool {
	return strings.Contains(className, "$") && proxyName.MatchString(className)
}

func (c *Class) forgetCode() {
	c.sourceFile.forget()
	c.sourceMap.forget()
	c.methods.forget()
	c.pool.forget()
}

// KnownClass returns the class for an id whose signature the caller has been told.
func (vm *VM) KnownClass(kind jdwp.TypeTag, id jdwp.TypeID, signature string) *Class {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	class := vm.classes[id]
	if class == nil {
		class = &Class{ID: id, Kind: kind, Signature: signature, Name: TypeName(signature)}
		vm.classes[id] = class
	}
	return class
}

func (vm *VM) cachedClass(id jdwp.TypeID) *Class {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	return vm.classes[id]
}

// Class returns the class with an id.
func (r *Reader) Class(kind jdwp.TypeTag, id jdwp.TypeID) (*Class, error) {
	for r.loading[id] && r.err == nil {
		r.pause()
	}
	if class := r.VM.cachedClass(id); class != nil {
		return class, nil
	}
	r.loading[id] = true
	signature, err := Await(r, r.VM.Conn.Signature(id))
	delete(r.loading, id)
	r.unblocked = true
	if err != nil {
		return nil, err
	}
	return r.VM.KnownClass(kind, id, signature), nil
}

// ClassesNamed returns the prepared classes with a name: one for each loader that defined it.
func (r *Reader) ClassesNamed(name string) ([]*Class, error) {
	signature := Signature(name)
	found, err := Await(r, r.VM.Conn.ClassesBySignature(signature))
	var classes []*Class
	for _, class := range found {
		if class.Kind == jdwp.TypeArray || class.Status&jdwp.ClassPrepared != 0 {
			classes = append(classes, r.VM.KnownClass(class.Kind, class.ID, signature))
		}
	}
	return classes, err
}

// Loader returns the class's defining loader, zero for the bootstrap loader.
func (r *Reader) Loader(class *Class) (jdwp.ObjectID, error) {
	return class.loader.Load(r, func() (jdwp.ObjectID, error) { return Await(r, r.VM.Conn.ClassLoader(class.ID)) })
}

// GenericSignature returns the class's type parameters and its supertypes' arguments, or "" if it has neither.
func (r *Reader) GenericSignature(class *Class) (string, error) {
	return class.generic.Load(r, func() (string, error) { return Await(r, r.VM.Conn.GenericSignature(class.ID)) })
}

// SourceFile returns the name, without folders, of the file that the class was compiled from; "" if it is not recorded.
func (r *Reader) SourceFile(class *Class) (string, error) {
	return class.sourceFile.Load(r, func() (string, error) { return orAbsent(Await(r, r.VM.Conn.SourceFile(class.ID))) })
}

// Pool returns the class's constant pool.
func (r *Reader) Pool(class *Class) (classfile.Pool, error) {
	return class.pool.Load(r, func() (pool classfile.Pool, err error) {
		raw, err := Await(r, r.VM.Conn.ConstantPool(class.ID))
		if err != nil {
			return pool, err
		}
		return classfile.ParsePool(raw.Count, raw.Bytes)
	})
}

// orAbsent treats missing debug information as an empty answer.
func orAbsent[T any](value T, err error) (T, error) {
	if errors.Is(err, jdwp.ErrAbsentInformation) {
		return value, nil
	}
	return value, err
}
