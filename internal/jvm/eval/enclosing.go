package eval

import (
	"iter"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

// enclosingClasses yields the frame's class and then the loaded classes around it.
func (ev evaluator) enclosingClasses() iter.Seq2[*mirror.Type, error] {
	return func(yield func(*mirror.Type, error) bool) {
		own := ev.Frame.Method.Owner
		if class, err := ev.Reader.Type(own); !yield(class, err) || err != nil {
			return
		}
		for name := outerName(own.Name); name != ""; name = outerName(name) {
			class, err := ev.loadedClass(name, own)
			if (class != nil || err != nil) && (!yield(class, err) || err != nil) {
				return
			}
		}
	}
}

// outerName returns "a.B" for "a.B$C", and "" for a top-level class.
func outerName(className string) string {
	at := strings.LastIndexByte(className, '$')
	if at <= strings.LastIndexByte(className, '.')+1 {
		return ""
	}
	return className[:at]
}

// simpleName returns a class's name as its source has it, which is "" for an anonymous one.
func simpleName(className string) string {
	if outer := outerName(className); outer != "" {
		return strings.TrimLeft(className[len(outer)+1:], "0123456789")
	}
	return className[strings.LastIndexByte(className, '.')+1:]
}

// this returns the frame's receiver, which is null in a static method.
func (ev evaluator) this() (value, error) {
	class, err := ev.Reader.Type(ev.Frame.Method.Owner)
	if err != nil {
		return value{}, err
	}
	this, err := ev.Reader.This(ev.Frame)
	return value{Value: this, static: staticType(class.Signature), known: class, isThis: true}, err
}

// qualifiedThis evaluates "this" or "Outer.this".
func (ev evaluator) qualifiedThis(qualifier *syntax.Type) (value, error) {
	if qualifier == nil {
		if receiver, err := ev.extensionReceiver(); err != nil {
			return value{}, err
		} else if receiver != nil {
			return ev.read(variable{local: receiver, static: declaredType(&receiver.Declaration)})
		}
		return ev.this()
	}
	for class, err := range ev.enclosingClasses() {
		if err != nil {
			return value{}, err
		}
		if strings.HasSuffix("."+strings.ReplaceAll(class.Name, "$", "."), "."+qualifier.Name) || simpleName(class.Name) == qualifier.Name {
			return ev.instanceOfEnclosing(class, qualifier.Name+".this")
		}
	}
	return value{}, notFound("%s is not a class around this code", qualifier.Name)
}

// instanceOfEnclosing follows this$0 out to the instance of a class around the frame. wanted names what needs it.
func (ev evaluator) instanceOfEnclosing(class *mirror.Type, wanted string) (value, error) {
	instance, err := ev.this()
	for err == nil && instance.isObject() && instance.known != class {
		link := outerLink(instance.known)
		if link == nil {
			return value{}, notFound("%s needs an instance of %s, and %s keeps none: it is static, or the compiler saw no use for one",
				wanted, class.Name, instance.known.Name)
		}
		if instance, err = ev.read(variable{object: instance.Object(), field: link, static: staticType(link.Signature)}); instance.isObject() {
			instance.known, err = ev.viewOf(instance)
		}
	}
	switch {
	case err != nil || instance.isObject():
		return instance, err
	case ev.lambdaParent() != "":
		return value{}, notFound("%s needs this, which the JVM passes only to a lambda that uses it", wanted)
	}
	return value{}, notFound("%s needs an instance of %s, and there is none in %s()", wanted, class.Name, ev.Frame.Method.Name)
}

func outerLink(class *mirror.Type) *mirror.Field {
	for _, field := range class.Fields {
		if strings.HasPrefix(field.Name, "this$") && !field.Static() {
			return field
		}
	}
	return nil
}

// super evaluates the "super" of super.x, Outer.super.x or Interface.super.x.
func (ev evaluator) super(x *syntax.Super) (value, error) {
	this, err := ev.this()
	if err != nil {
		return value{}, err
	}
	var super *mirror.Type
	if x.Qualifier != nil {
		for _, implemented := range this.known.Interfaces {
			if simpleName(implemented.Name) == x.Qualifier.Name || implemented.Name == x.Qualifier.Name {
				super = implemented
			}
		}
	}
	if super == nil {
		if this, err = ev.qualifiedThis(x.Qualifier); err != nil {
			return value{}, err
		}
		super = this.known.Super
	}
	if super == nil || !this.isObject() {
		return value{}, notFound("there is no super in %s()", ev.Frame.Method.Name)
	}
	this.known, this.static, this.from = super, staticType(super.Signature), x
	return this, nil
}
