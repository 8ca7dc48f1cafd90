package capture

import "testing"

func TestACellTellsUndefinedFromNull(t *testing.T) {
	for text, want := range map[string]jsonText{"": "null", "None": "null", "undefined": `{"value":null,"note":"undefined"}`} {
		if got := cellOf(&Result{Status: StatusOK, Value: Value{Kind: KindNull, Text: text}}).json(""); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	doubted := Result{Status: StatusOK, Value: Value{Kind: KindNull, Text: "undefined", Note: "in doubt"}}
	if got := cellOf(&doubted).json(""); got != `{"value":null,"note":"undefined; in doubt"}` {
		t.Errorf("with a note: got %s", got)
	}
}
