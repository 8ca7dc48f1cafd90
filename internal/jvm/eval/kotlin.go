package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// lookUpOnReceivers finds a name among the properties of the receivers of Kotlin's extensions and lambdas,
// the innermost first.
func (ev evaluator) lookUpOnReceivers(name string, table *mirror.LocalTable) (*meaning, error) {
	for _, local := range slices.Backward(table.Locals) {
		if !local.Receiver || local.Foreign {
			continue
		}
		receiver, err := ev.read(variable{local: local, static: declaredType(&local.Declaration)})
		if err != nil {
			return nil, err
		}
		if !receiver.isObject() {
			continue
		}
		class, err := ev.viewOf(receiver)
		if err != nil {
			return nil, err
		}
		if has, err := ev.hasProperty(class, name); has || err != nil {
			return &meaning{receiver: &receiver}, err
		}
	}
	return nil, nil
}

// hasProperty leaves out the private fields of Java's classes. In Kotlin's, each property has one.
func (ev evaluator) hasProperty(class *mirror.Type, name string) (bool, error) {
	if field := class.Field(name); field != nil {
		if kotlin, err := ev.Reader.IsKotlin(field.Owner.Class); kotlin || !field.Private() || err != nil {
			return true, err
		}
	}
	getter, err := ev.getterOf(class, name)
	return getter != "", err
}

// lookUpInFile finds a top-level property of the frame's Kotlin file.
func (ev evaluator) lookUpInFile(name string) (*meaning, error) {
	own := ev.Frame.Method.Owner
	if kotlin, err := ev.Reader.IsKotlin(own); !kotlin {
		return nil, err
	}
	file, _ := ev.Reader.SourceFile(own) // known by now
	facade, err := ev.loadedClass(strings.TrimPrefix(own.Package()+"."+capitalised(strings.TrimSuffix(file, path.Ext(file)))+"Kt", "."), own)
	if facade == nil || facade.Field(name) == nil {
		return nil, err
	}
	return &meaning{field: facade.Field(name)}, nil
}

// capturedField returns the field in which a class without a name keeps a variable of the code around it, or nil.
func (ev evaluator) capturedField(class *mirror.Type, name string) *mirror.Field {
	field := class.Field(capturedPrefix + name)
	if inKotlin := cmp.Or(class.Field("$"+name), class.Field("$"+name+"$inlined")); inKotlin != nil {
		if kotlin, _ := ev.Reader.IsKotlin(class.Class); kotlin {
			field = inKotlin
		}
	}
	if field == nil || field.Owner != class {
		return nil
	}
	return field
}

// getterOf returns the method that a Kotlin property without a field of its name stands for, or "".
// Java's getters are properties too, to code that is written in Kotlin.
func (ev evaluator) getterOf(class *mirror.Type, name string) (string, error) {
	kotlin, err := ev.Reader.IsKotlin(ev.Frame.Method.Owner)
	if !kotlin && err == nil && class.Signature[0] != '[' {
		kotlin, err = ev.Reader.IsKotlin(class.Class)
	}
	if !kotlin {
		return "", err
	}
	candidates := []string{"get" + capitalised(name)}
	if name == "size" || name == "length" || strings.HasPrefix(name, "is") && isCapitalised(name[2:]) {
		candidates = append(candidates, name)
	}
	for _, candidate := range candidates {
		methods, err := ev.Reader.MethodsNamed(class, candidate)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(methods, func(m *mirror.Method) bool { return len(m.Parameters) == 0 }) {
			return candidate, nil
		}
	}
	return "", nil
}

// property reads what Kotlin writes as a field. It returns nil if the class has no such property.
func (ev evaluator) property(holder value, class *mirror.Type, name string) (*value, error) {
	getter, err := ev.getterOf(class, name)
	if getter == "" {
		return nil, err
	}
	v, err := ev.callOn(holder, getter, nil)
	return &v, err
}

// extensionReceiver returns the variable that "this" means in a Kotlin extension, or nil.
func (ev evaluator) extensionReceiver() (*mirror.Local, error) {
	table, err := ev.frameLocals()
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(table.Locals, func(l *mirror.Local) bool { return l.Receiver && l.Name == "this" }); at >= 0 {
		return table.Locals[at], nil
	}
	return nil, nil
}

func capitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}
