package render

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// Member is a named part of an object: a Field to read, or else a Value that is known already.
type Member struct {
	// Name is the field's, or "Base.name" where a subclass has taken the plain one.
	Name  string
	Field *mirror.Field
	Value jdwp.Value
}

// DeclaredType names the type that the member was declared with.
func (m Member) DeclaredType() string {
	if m.Field == nil {
		return ""
	}
	return mirror.TypeName(m.Field.Signature)
}

// ReadMembers reads members of a shape's object in one round, and returns a value or an error for each.
func ReadMembers(r *mirror.Reader, object jdwp.ObjectID, members []Member) ([]jdwp.Value, []error) {
	var fields []*mirror.Field
	for _, member := range members {
		if member.Field != nil {
			fields = append(fields, member.Field)
		}
	}
	read, err := r.Fields(object, fields...)
	values, errs := make([]jdwp.Value, len(members)), make([]error, len(members))
	for i, member := range members {
		switch {
		case member.Field == nil:
			values[i] = member.Value
		case err != nil:
			errs[i] = err
		default:
			values[i], read = read[0], read[1:]
		}
	}
	return values, errs
}

// fieldMembers names fields that are listed subclass first.
func fieldMembers(fields []*mirror.Field) []Member {
	members := make([]Member, len(fields))
	taken := make(map[string]bool, len(fields))
	for i, field := range fields {
		name, owner := field.Name, field.Owner.Name
		if taken[name] {
			name = owner[strings.LastIndexByte(owner, '.')+1:] + "." + field.Name
		}
		if taken[name] {
			name = owner + "." + field.Name
		}
		taken[name] = true
		members[i] = Member{Name: name, Field: field}
	}
	return members
}

// declaredMembers leaves out what the compiler added, such as an inner class's this$0.
func declaredMembers(fields []*mirror.Field) []Member {
	return slices.DeleteFunc(fieldMembers(fields), func(m Member) bool { return m.Field.Synthetic() })
}

// withBase puts what a JDK class holds before a subclass's own fields, which keep their plain names.
func withBase(base string, members, own []Member) []Member {
	for i, member := range members {
		if slices.ContainsFunc(own, func(m Member) bool { return m.Name == member.Name }) {
			members[i].Name = base + "." + member.Name
		}
	}
	return append(members, own...)
}

// holder describes the JDK's types that have members, but whose raw fields are mostly noise.
func (s subject) holder() (bool, error) {
	const atomic = "java.util.concurrent.atomic."
	switch s.Type.Name {
	case "java.util.Optional", "java.util.OptionalInt", "java.util.OptionalLong", "java.util.OptionalDouble":
		return true, s.optional()
	case atomic + "AtomicIntegerArray", atomic + "AtomicLongArray", atomic + "AtomicReferenceArray":
		values, err := layout.Read(s.r, s.Object, s.Type, "array")
		if err != nil || values[0].IsNull() {
			return false, err
		}
		return true, s.array(values[0].Object())
	}
	if base := s.Type.Supertype("java.lang.Throwable"); base != nil {
		s.fields = func() ([]Member, error) { return s.throwable(base) }
		return true, nil
	}
	if base := s.Type.Supertype("java.lang.Thread"); base != nil {
		return s.thread(base), nil
	}
	if base := s.Type.Supertype("java.lang.ref.Reference"); base != nil && base.Field("referent") != nil {
		s.setMembers(fieldMembers(append(layout.InstanceFields(s.Type, base), base.Field("referent"))))
		return true, nil
	}
	pair, is, err := layout.Pair(s.r, s.Object, s.Type)
	if is {
		s.setMembers([]Member{{Name: "key", Value: pair.Key}, {Name: "value", Value: pair.Value}})
	}
	return is, err
}

func (s subject) optional() error {
	// The first is false or null when it is empty.
	values, err := layout.Read(s.r, s.Object, s.Type, "isPresent|value", "value")
	if err != nil {
		return err
	}
	if values[0].Bits == 0 {
		s.setText(strings.TrimPrefix(s.Type.Name, "java.util.") + ".empty")
	} else {
		s.setMembers([]Member{{Name: "value", Value: values[1]}})
	}
	return nil
}

// throwable leaves out a message that is null, since getMessage may compute one: that of a NullPointerException
// is made on the first call.
func (s subject) throwable(base *mirror.Type) ([]Member, error) {
	own := layout.InstanceFields(s.Type, base)
	npe := s.Type.Supertype("java.lang.NullPointerException")
	own = slices.DeleteFunc(own, func(field *mirror.Field) bool { return field.Owner == npe })
	values, err := layout.Read(s.r, s.Object, base, "detailMessage", "cause", "suppressedExceptions")
	if err != nil {
		return nil, err
	}
	if values[0].IsNull() && npe != nil && npe.Field("extendedMessage") != nil {
		if values[0], err = s.r.Field(s.Object, npe.Field("extendedMessage")); err != nil {
			return nil, err
		}
	}
	var members []Member
	if !values[0].IsNull() {
		members = append(members, Member{Name: "message", Value: values[0]})
	}
	if !values[1].IsNull() && values[1].Object() != s.Object { // a cause that was never set is the throwable itself
		members = append(members, Member{Name: "cause", Value: values[1]})
	}
	if !values[2].IsNull() && describe(s.r, values[2], 0, 0).Value.Total > 0 {
		members = append(members, Member{Name: "suppressed", Value: values[2]})
	}
	return withBase("Throwable", members, fieldMembers(own)), nil
}

func (s subject) thread(base *mirror.Type) bool {
	name, id := base.Field("name"), base.Field("tid")
	if name == nil || id == nil {
		return false
	}
	own := slices.DeleteFunc(layout.InstanceFields(s.Type, base), func(field *mirror.Field) bool { return field.Owner.Package() == "java.lang" })
	s.setMembers(withBase("Thread", []Member{{Name: "name", Field: name}, {Name: "id", Field: id}}, fieldMembers(own)))
	return true
}
