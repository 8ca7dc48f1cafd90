package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// Bounds of the search for secrets in an object. One that a call turns into text is searched thoroughly. The receiver
// of any other call is searched briefly, since that is paid at each hit of a captured getter.
const (
	thoroughDepth, thoroughNodes = 5, 2000
	briefDepth, briefNodes       = 2, 200

	secretPrefix   = 256 // units by which a secret or a key is recognised
	shortestQuoted = 4   // a shorter secret turns up in other text by chance, so it counts only as a whole text
)

// secrecy tells whether a value came from a secret; nil says that it did not. Finding out may cost round trips,
// so it is put off until text is shown: conditions, numbers and the elements that a stream drops pay nothing.
type secrecy struct {
	judge   func() bool
	verdict mirror.Cell[bool]
}

func secretIf(judge func() bool) *secrecy { return &secrecy{judge: judge} }

func (ev evaluator) isSecret(s *secrecy) bool {
	if s == nil {
		return false
	}
	secret, err := s.verdict.Load(ev.Reader, func() (bool, error) { return s.judge(), nil })
	return secret || err != nil
}

// anyOf is the secrecy of something that was made of several parts.
func (ev evaluator) anyOf(parts ...*secrecy) *secrecy {
	switch parts = slices.DeleteFunc(parts, func(s *secrecy) bool { return s == nil }); len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return secretIf(func() bool {
		for batch := range slices.Chunk(parts, largestBatch) {
			verdicts, _ := mirror.Map(ev.Reader, batch, func(s *secrecy) (bool, error) { return ev.isSecret(s), nil })
			if slices.Contains(verdicts, true) {
				return true
			}
		}
		return false
	})
}

// madeOf returns a value that is secret too if one of its sources is.
func (ev evaluator) madeOf(v value, sources ...value) value {
	parts := []*secrecy{v.secret}
	for _, source := range sources {
		parts = append(parts, source.secret)
	}
	v.secret = ev.anyOf(parts...)
	return v
}

// secrecyOf judges a variable by its name, by what holds it, and in a map's entry by the key beside it.
func (ev evaluator) secrecyOf(v variable) *secrecy {
	if v.local == nil && v.field == nil {
		return v.within
	}
	return secretIf(func() bool {
		if v.local != nil {
			return capture.NamesSecret(v.local.Name)
		}
		if capture.NamesSecret(v.field.Name) || ev.isSecret(v.within) {
			return true
		}
		keyField := v.field.Owner.Field("key")
		if keyField == nil || v.field.Static() || v.field.Name != "value" && v.field.Name != "val" {
			return false
		}
		key, err := ev.Reader.Field(v.object, keyField)
		return err != nil || capture.NamesSecret(ev.keyText(value{Value: key}))
	})
}

// underKey is the secrecy of what a map holds under a key.
func (ev evaluator) underKey(container, key value) *secrecy {
	return secretIf(func() bool { return ev.isSecret(container.secret) || capture.NamesSecret(ev.keyText(key)) })
}

// keyText returns the start of a string, the name of an enum's constant, or "".
func (ev evaluator) keyText(key value) string {
	if units, isHeld := key.held.(text); isHeld {
		return mirror.FromUnits(units[:min(len(units), secretPrefix)])
	}
	if key.isString() {
		start, _ := ev.Reader.Text(key.Object(), secretPrefix)
		return start.Value
	}
	if !key.isObject() {
		return ""
	}
	runtime, err := ev.runtimeType(key)
	if err != nil {
		return ""
	}
	name, _, _, _ := layout.Enum(ev.Reader, key.Object(), runtime)
	return name
}

// secrecyOfCall judges what the program's code returned, or the message that it threw, by what it was given.
func (ev evaluator) secrecyOfCall(method *mirror.Method, receiver value, arguments []value, outcome value) *secrecy {
	isToString := method.Name == "toString" && method.Owner.Name != "java.lang.Object"
	return secretIf(func() bool {
		var secrets []string
		for _, argument := range arguments {
			// Any method may be a lookup, as getHeader(name) and getenv(name) are. Text with a space is not a name.
			key := ev.keyText(argument)
			if ev.isSecret(argument.secret) || !receiver.isString() && !strings.Contains(key, " ") && capture.NamesSecret(key) {
				return true
			}
			secrets = append(secrets, ev.survey(argument, true).Secrets()...)
		}
		secrets = append(secrets, ev.survey(receiver, isToString).Secrets()...)
		return len(secrets) > 0 && (isToString || ev.quotes(outcome, secrets))
	})
}

// survey reads an object from its fields, to look for secrets in it.
func (ev evaluator) survey(v value, thorough bool) capture.Value {
	depth, nodes := briefDepth, briefNodes
	if thorough {
		depth, nodes = thoroughDepth, thoroughNodes
	}
	if !v.isObject() && v.held == nil {
		return capture.Value{}
	}
	shown, _ := ev.show(v, capture.Limits{MaxDepth: depth, MaxStrLen: secretPrefix, MaxCollSize: nodes, MaxFields: nodes, MaxRenderNodes: nodes})
	return shown
}

// quotes reports whether a value has one of the secrets in a place where no name gives it away.
func (ev evaluator) quotes(v value, secrets []string) bool {
	var texts []string
	if v.isString() {
		units, err := ev.textOf(v)
		if err != nil {
			return true
		}
		texts = []string{mirror.FromUnits(units)}
	} else {
		rest := ev.survey(v, true).Redact("")
		rest.Secret = true
		texts = rest.Secrets()
	}
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return text == secret || len(secret) >= shortestQuoted && strings.Contains(text, secret)
		})
	})
}

// isSecretError reports an exception whose message may quote a secret.
func (ev evaluator) isSecretError(err error) bool {
	thrown, isThrown := errors.AsType[*thrownError](err)
	return isThrown && ev.isSecret(thrown.secret)
}
