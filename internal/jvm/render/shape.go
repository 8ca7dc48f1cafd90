package render

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// maxProxies bounds a chain of proxies of proxies.
const maxProxies = 8

// Shape is what an object shows as, and where its members come from. It lasts as long as its reader.
type Shape struct {
	// Value is a scalar whole, and anything else as KindUnexpanded.
	Value capture.Value
	// Object and Type are those of a proxy's target, where that is what is shown. Type is nil for a string, and
	// for an object that could not be read.
	Object jdwp.ObjectID
	Type   *mirror.Type
	// Proxied says that the members are not those of the value that was described.
	Proxied bool
	// Sequence is nil but for arrays, collections and maps.
	Sequence *Sequence

	fields func() ([]Member, error)
}

// Fields lists the named members.
func (s *Shape) Fields() ([]Member, error) {
	if s.fields == nil {
		return nil, nil
	}
	return s.fields()
}

// Sequence is the members of an array, collection or map.
type Sequence struct {
	Size int
	// Uncounted says that Size is only how many there are at least.
	Uncounted bool
	// Collection is nil for an array.
	Collection *layout.Collection
	// Page reads up to count members; elements come as keys. With an error it returns those that it did get.
	Page func(start, count int) ([]layout.Entry, error)
}

// IsMap reports whether the members are pairs.
func (s *Sequence) IsMap() bool { return s.Collection != nil && s.Collection.Kind == layout.Map }

// Describe reads an object itself, but none of its members. It never fails: see Tree.
func Describe(r *mirror.Reader, object jdwp.Value, maxStrLen int) *Shape {
	return describe(r, object, maxStrLen, 0)
}

// subject is an object that is being described.
type subject struct {
	*Shape
	r         *mirror.Reader
	maxStrLen int
	proxies   int
}

func describe(r *mirror.Reader, object jdwp.Value, maxStrLen, proxies int) *Shape {
	s := subject{r: r, maxStrLen: maxStrLen, proxies: proxies, Shape: &Shape{
		Object: object.Object(),
		Value:  capture.Value{Kind: capture.KindUnexpanded, Type: "Object", ID: strconv.FormatUint(object.Bits, 16)},
	}}
	if err := s.read(object.Tag); err != nil {
		s.Value = capture.Value{Kind: capture.KindUnexpanded, Type: s.Value.Type, ID: s.Value.ID, Note: "unreadable: " + reason(err)}
		s.Type, s.Sequence, s.fields = nil, nil, nil
	}
	return s.Shape
}

func (s subject) read(tag jdwp.Tag) error {
	switch tag {
	case jdwp.TagString:
		return s.string()
	case jdwp.TagArray:
		return s.r.All(s.readType, func() error { return s.array(s.Object) })
	}
	if err := s.readType(); err != nil {
		return err
	}
	if s.Type.Kind == jdwp.TypeArray {
		return s.array(s.Object)
	}
	for _, try := range []func() (bool, error){s.proxy, s.scalar, s.collection, s.holder} {
		done, err := try()
		if errors.Is(err, layout.ErrUnknownLayout) {
			break
		}
		if done || err != nil {
			return err
		}
	}
	s.setMembers(fieldMembers(layout.InstanceFields(s.Type, nil)))
	return nil
}

func (s subject) readType() error {
	t, err := s.r.TypeOf(s.Object)
	if err == nil {
		s.Type, s.Value.Type = t, t.Name
	}
	return err
}

func (s subject) setMembers(members []Member) {
	s.fields = func() ([]Member, error) { return members, nil }
}

func (s subject) setSequence(sequence *Sequence) {
	s.Sequence, s.Value.Total, s.Value.Sized = sequence, sequence.Size, !sequence.Uncounted
}

func (s subject) array(array jdwp.ObjectID) error {
	length, err := s.r.Length(array)
	s.setSequence(&Sequence{Size: length, Page: func(start, count int) ([]layout.Entry, error) {
		values, err := s.r.Elements(array, start, min(count, length-start))
		entries := make([]layout.Entry, len(values))
		for i, value := range values {
			entries[i].Key = value
		}
		return entries, err
	}})
	return err
}

func (s subject) collection() (bool, error) {
	collection, err := layout.Open(s.r, s.Object, s.Type)
	if collection == nil {
		return false, err
	}
	size, err := collection.Size()
	uncounted := errors.Is(err, layout.ErrUncounted)
	if uncounted {
		s.Value.Note = fmt.Sprintf("it does not record its size, which is at least %d", size)
	} else if err != nil {
		return false, err
	}
	s.setSequence(&Sequence{Size: size, Uncounted: uncounted, Collection: collection, Page: collection.Entries})
	if own := declaredMembers(collection.OwnFields); len(own) > 0 {
		s.setMembers(own)
	}
	return true, nil
}

// proxy shows the target in the proxy's place. The fields that a proxy inherits are never assigned, so they would
// pass for data that is null.
func (s subject) proxy() (bool, error) {
	proxy, is, err := layout.ProxyTarget(s.r, s.Object, s.Type)
	if !is || err != nil {
		return false, err
	}
	s.Proxied = true
	switch {
	case !proxy.Initialized:
		s.Value.Note = proxy.Kind + " proxy, not initialised"
		if !proxy.ID.IsNull() {
			s.setMembers([]Member{{Name: "id", Value: proxy.ID}})
		}
	case !proxy.Target.IsNull() && s.proxies < maxProxies:
		*s.Shape = *describe(s.r, proxy.Target, s.maxStrLen, s.proxies+1)
		s.Proxied = true
		addNote(&s.Value, "behind a "+proxy.Kind+" proxy")
	default:
		s.Value.Note = proxy.Kind + " proxy with no known target; fields that are null or zero are left out"
		s.fields = s.assignedFields
	}
	return true, nil
}

func (s subject) assignedFields() ([]Member, error) {
	fields := layout.InstanceFields(s.Type, nil)
	values, err := s.r.Fields(s.Object, fields...)
	if err != nil {
		return nil, err
	}
	var assigned []Member
	for i, member := range fieldMembers(fields) {
		if values[i].Bits != 0 {
			assigned = append(assigned, member)
		}
	}
	return assigned, nil
}
