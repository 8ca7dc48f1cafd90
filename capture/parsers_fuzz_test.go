package capture

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const sampleValue = `{"kind":"object","type":"a.B","fields":{"n":{"kind":"primitive","type":"int","value":1},` +
	`"s":{"kind":"string","type":"java.lang.String","value":"\ud800x...(9 chars)","truncated":true},` +
	`"l":{"kind":"array","type":"int[]","elements":[{"kind":"null"}],"totalElements":3},` +
	`"m":{"kind":"map","entries":[{"key":{"kind":"enum","value":"RED"},"value":{"kind":"unexpanded","type":"T","value":"<T@1>"}}]}}}`

// FuzzValueJSON checks that what is decoded can be shown, cut and written, and that what is written can be read.
func FuzzValueJSON(f *testing.F) {
	f.Add([]byte(sampleValue))
	f.Add([]byte(`{"kind":"primitive","type":"char","value":"\""}`))
	f.Add([]byte(`{"kind":"primitive","value":[1, {}]}`))
	f.Add([]byte(`{"kind":"array","totalElements":-1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var value, again Value
		if value.UnmarshalJSON(data) != nil {
			return
		}
		_ = value.Within(Limits{MaxStrLen: 2, MaxCollSize: 1}).String() + value.String()
		written, err := json.Marshal(value)
		if err == nil {
			err = again.UnmarshalJSON(written)
		}
		if err != nil {
			t.Fatalf("%s: %v", written, err)
		}
	})
}

func FuzzHitJSON(f *testing.F) {
	f.Add([]byte(`{"id":1,"hitOrdinal":2,"threadName":"main","captures":[{"expr":"a","status":"ok","value":` + sampleValue + `}]}`))
	f.Add([]byte(`{"captures":[{"expr":"a.b","status":"error","error":"no"},{"status":"ok"},null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var hit, again Hit
		if json.Unmarshal(data, &hit) != nil {
			return
		}
		for _, result := range hit.Captures {
			_ = result.String()
		}
		written, err := json.Marshal(hit)
		if err == nil {
			err = json.Unmarshal(written, &again)
		}
		if err != nil || len(again.Captures) != len(hit.Captures) {
			t.Fatalf("%s: %v", written, err)
		}
	})
}

func FuzzHitCondition(f *testing.F) {
	for _, text := range []string{"5", "== 5", ">=1", "<2", "%3", "% 0", ">9223372036854775807", ""} {
		f.Add(text, uint16(4))
	}
	f.Fuzz(func(t *testing.T, text string, pass uint16) {
		condition, err := ParseHitCondition(text)
		if err != nil {
			return
		}
		if condition.Over(int(pass)) && condition.Holds(int(pass)+1) {
			t.Errorf("%q is over at %d, and holds at the next", text, pass)
		}
		if operator, operand := condition.Parts(); operator != "" {
			if again, err := ParseHitCondition(fmt.Sprint(operator, operand)); err != nil || again != condition {
				t.Errorf("%q reads again as %v, %v", text, again, err)
			}
		}
	})
}

func FuzzLogMessage(f *testing.F) {
	for _, text := range []string{`a={a} \{ {m.get("}")} {}`, "@capture a, f(b, ','), a", "{", `{"\`, "\u00a0@capture\u00a0a"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		message, err := ParseLogMessage(text)
		if err != nil {
			return
		}
		expressions := message.Expressions()
		for i, expression := range expressions {
			if !strings.Contains(text, expression) || slices.Index(expressions, expression) != i {
				t.Errorf("%q declares %q", text, expressions)
			}
		}
		var hit Hit
		if message.Fill(&hit); !strings.ContainsAny(text, `{\@`) && hit.Message != text {
			t.Errorf("plain text %q became %q", text, hit.Message)
		}
	})
}

func TestParsersRefuseWhatIsPastTheirLimits(t *testing.T) {
	hitCondition := func(text string) error { _, err := ParseHitCondition(text); return err }
	logMessage := func(text string) error { _, err := ParseLogMessage(text); return err }
	value := func(text string) error { return new(Value).UnmarshalJSON([]byte(text)) }
	nested := func(depth int) string {
		return strings.Repeat(`{"kind":"array","elements":[`, depth) + "{}" + strings.Repeat("]}", depth)
	}
	for refusal, c := range map[string]struct {
		parse        func(string) error
		within, past string
	}{
		"the limit is 100":   {hitCondition, strings.Repeat("0", maxHitCondition-1) + "1", strings.Repeat("0", maxHitCondition) + "1"},
		"the limit is 16384": {logMessage, strings.Repeat("a", maxLogMessage), strings.Repeat("a", maxLogMessage+1)},
		"more than 128 deep": {value, nested(maxDecodeDepth), nested(maxDecodeDepth + 1)},
		"nested too deep":    {value, nested(1), nested(100_000)},
	} {
		if err := c.parse(c.within); err != nil {
			t.Errorf("within %q: %v", refusal, err)
		}
		if err := c.parse(c.past); err == nil || !strings.Contains(err.Error(), refusal) || len(err.Error()) > 200 {
			t.Errorf("got %.300v, want %q", err, refusal)
		}
	}
}
