package values

import (
	"encoding/json"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/jdwp"
)

// FuzzDecode gives no references, so nothing is asked of a JVM.
func FuzzDecode(f *testing.F) {
	const zero, one = "\x00\x00\x00\x00", "\x00\x00\x00\x01"
	classes := []*class{
		{name: "a.B", members: []string{"x", "y"}},
		{name: "a.Map", form: render.FormArray, isMap: true},
		{name: "int[]", form: render.FormArray},
		{name: "java.lang.Character", form: render.FormBox, primitive: jdwp.TagChar},
	}
	f.Add([]byte("lo" + zero + zero + "\x00" + one + "I" + one))
	f.Add([]byte("la" + one + zero + one + one + "s\x00\x00\x00\x02k" + "lu" + zero + zero))
	f.Add([]byte("la\x00\x00\x00\x02" + zero + "\x7f\xff\xff\xff\x7f\xff\xff\xff"))
	for _, form := range []render.Form{render.FormEnum, render.FormBuilder, render.FormDecimal, render.FormDate, render.FormOptional} {
		f.Add([]byte("v\x00\x00\x00" + string(rune(len(classes))) + "\x00\x00\x00\x09" + zero + one + one + one))
		classes = append(classes, &class{name: "java.util.Optional", form: form})
	}
	var catalog Catalog
	catalog.classes.Store(&classes)
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := catalog.Decode(nil, agent.NewInput(data, nil))
		if err != nil {
			return
		}
		if _, err := json.Marshal(value); err != nil {
			t.Errorf("%s: %v", value.String(), err)
		}
	})
}
