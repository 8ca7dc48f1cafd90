package dap

import (
	"encoding/json"
	"testing"

	"github.com/tandem-debug/tandem/capture"
)

func TestEditorsCanTellValuesApart(t *testing.T) {
	for want, value := range map[string]capture.Value{
		`{"kind":"primitive","type":"int","value":"-100000000000000000001"}`: {Kind: capture.KindPrimitive, Type: "int", Text: "-100000000000000000001"},
		`{"kind":"primitive","type":"float","value":1e+300}`:                 {Kind: capture.KindPrimitive, Type: "float", Text: "1e+300"},
		`{"kind":"null","type":"undefined"}`:                                 {Kind: capture.KindNull, Text: "undefined"},
	} {
		if got, err := json.Marshal(forEditors(value)); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
