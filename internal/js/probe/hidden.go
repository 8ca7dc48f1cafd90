package probe

import (
	"context"
	"slices"

	"github.com/tandem-debug/tandem/internal/target"
)

// maxRounds is how deep objects with hidden members may lie within each other.
const maxRounds = 8

// shownInternals are those of V8's internal properties that say what an object holds.
var shownInternals = []string{"[[PromiseState]]", "[[PromiseResult]]", "[[Target]]", "[[WeakRefTarget]]"}

// ask makes a request that is answered with rows. The runtime cannot see #private fields, a promise's state or a
// Proxy's target, so it names the objects that have them, is told, and answers again.
func (s *Stop) ask(ctx context.Context, frameID string, how target.Reading, function string, args ...any) ([]row, error) {
	for round := 1; ; round++ {
		var reply struct {
			Answer []row
			Wanted []int
		}
		if err := s.bounded(ctx, frameID, how.CallTimeout, &reply, function, args...); err != nil {
			return nil, err
		}
		if len(reply.Wanted) == 0 || round == maxRounds {
			return reply.Answer, nil
		}
		for _, ref := range reply.Wanted {
			if err := s.tell(ctx, ref); err != nil {
				return nil, err
			}
		}
		function, args = "answerAgain", nil
	}
}

func (s *Stop) tell(ctx context.Context, ref int) error {
	object, err := s.invokeWith(ctx, "held", byValue(ref))
	if err != nil {
		return err
	}
	type property struct {
		Name  string
		Value *remoteObject
	}
	var reply struct{ PrivateProperties, InternalProperties []property }
	err = s.caller.Call(ctx, "Runtime.getProperties", params{"objectId": object.ObjectID, "ownProperties": true, "nonIndexedPropertiesOnly": true}, &reply)
	if err != nil {
		return err
	}
	internal := slices.DeleteFunc(reply.InternalProperties, func(p property) bool { return !slices.Contains(shownInternals, p.Name) })
	names, values := []params{}, []remoteObject{}
	for _, p := range slices.Concat(internal, reply.PrivateProperties) {
		names = append(names, params{"name": p.Name, "isGetter": p.Value == nil})
		if values = append(values, remoteObject{}); p.Value != nil {
			values[len(values)-1] = *p.Value
		}
	}
	_, err = s.invokeWith(ctx, "tell", append([]remoteObject{byValue(ref), byValue(names)}, values...)...)
	return err
}
