package layout

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// Proxy is a generated object that stands in for another.
type Proxy struct {
	// Kind names what made it: JDK, CGLIB, ByteBuddy, Hibernate, Mockito, Guice or Javassist.
	Kind string
	// Target is the object behind it, or null where no fields lead to one.
	Target jdwp.Value
	// Initialized is false only for a lazy proxy whose target has not been loaded.
	Initialized bool
	// ID is the identifier of a Hibernate entity, which is known before it is loaded. Otherwise it is null.
	ID jdwp.Value
}

// ProxyTarget tells whether an object is a proxy, and what is behind it.
func ProxyTarget(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type) (Proxy, bool, error) {
	if !mirror.IsProxyName(t.Name) {
		return Proxy{}, false, nil
	}
	proxy := Proxy{Kind: proxyKind(t), Target: null, ID: null, Initialized: true}
	self := reached{r: r, value: jdwp.ObjectValue(object), t: t}
	handler := self.field("$$_hibernate_interceptor", "CGLIB$CALLBACK_0")
	if proxy.Kind == "JDK" || proxy.Kind == "Javassist" || proxy.Kind == "Hibernate" && handler.t == nil {
		handler = self.field("h", "handler")
	}
	var target reached
	switch {
	case handler.is("org.hibernate.proxy.AbstractLazyInitializer"):
		var id reached
		if err := r.All(
			func() error { target = handler.field("target"); return target.err },
			func() error { id = handler.field("id"); return id.err },
		); err != nil {
			return proxy, true, err
		}
		proxy.Kind, proxy.ID, proxy.Initialized = "Hibernate", id.orNull(), !target.value.IsNull()
	case handler.t != nil && handler.t.Field("advised") != nil: // Spring
		target = handler.field("advised").field("targetSource").field("target", "lazyTarget")
		proxy.Initialized = !target.value.IsNull()
	default:
		names := []string{"target", "delegate", "val$target", "val$delegate"}
		if target = handler.field(names...); handler.t == nil && handler.err == nil {
			// The class that the proxy extends may have such a field for reasons of its own.
			target = self.field(slices.DeleteFunc(names, func(name string) bool { return t.Field(name) == nil || t.Field(name).Owner != t })...)
		}
		if target.t != nil && !standsFor(t, target.t) {
			target = reached{}
		}
	}
	proxy.Target = target.orNull()
	return proxy, true, target.err
}

func proxyKind(t *mirror.Type) string {
	if t.Super != nil && t.Super.Name == "java.lang.reflect.Proxy" {
		return "JDK"
	}
	for _, kind := range []string{"Hibernate", "Mockito", "Guice", "CGLIB", "ByteBuddy"} {
		if strings.Contains(t.Name[strings.IndexByte(t.Name, '$'):], kind) {
			return kind
		}
	}
	return "Javassist"
}

// standsFor reports whether an object of the target's type could serve the proxy's callers.
func standsFor(proxy, target *mirror.Type) bool {
	served := proxy.Super
	if served == nil || served.Super == nil || served.Name == "java.lang.reflect.Proxy" {
		if len(proxy.Interfaces) == 0 {
			return false
		}
		served = proxy.Interfaces[0]
	}
	return target.Supertype(served.Name) == served
}

// reached is a step on a path of fields through classes that we know only by their fields' names.
// Its type is nil where the path ends, and its value is null only where a field was there and held null.
type reached struct {
	r     *mirror.Reader
	value jdwp.Value
	t     *mirror.Type
	err   error
}

// field follows the first of the named fields that the object has.
func (from reached) field(names ...string) reached {
	to := reached{r: from.r, err: from.err}
	if from.t == nil {
		return to
	}
	fields, err := fieldsNamed(from.t, []string{strings.Join(names, "|")})
	if err != nil {
		return to
	}
	if to.value, to.err = from.r.Field(from.value.Object(), fields[0]); to.err == nil && to.value.Object() != 0 {
		if to.t, to.err = from.r.TypeOf(to.value.Object()); to.err != nil {
			to.t = nil
		}
	}
	return to
}

func (from reached) is(class string) bool { return from.t != nil && from.t.Is(class) }

func (from reached) orNull() jdwp.Value {
	if from.t == nil {
		return null
	}
	return from.value
}
