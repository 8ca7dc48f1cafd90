package daptest

import "testing"

func TestSchemaTellsGoodMessagesFromBad(t *testing.T) {
	schema, err := loadSchema()
	check(t, err)
	if schema == nil {
		t.Skip("DAP_SCHEMA does not name the protocol's schema")
	}
	const threads = `{"seq":1,"type":"response","request_seq":1,"command":"threads",`
	for message, valid := range map[string]bool{
		threads + `"success":true,"body":{"threads":[]}}`:         true,
		threads + `"success":true,"body":{"threads":null}}`:       false,
		threads + `"success":true,"body":{"threads":[{"id":1}]}}`: false,
		threads + `"success":false}`:                              false,
		`{"seq":1,"type":"event","event":"tandem/hits"}`:          true,
		`{"seq":1,"type":"event","event":"stopped","body":{}}`:    false,
		`{"seq":1,"type":"event","event":"invented"}`:             false,
	} {
		if err := schema.validate([]byte(message)); (err == nil) != valid {
			t.Errorf("%s: got %v, want valid=%v", message, err, valid)
		}
	}
}

type failures struct {
	testing.TB
	count int
}

func (f *failures) Errorf(string, ...any) { f.count++ }

func TestABadRequestFailsTheTestUnlessItIsRefused(t *testing.T) {
	if schema, _ := loadSchema(); schema == nil {
		t.Skip("DAP_SCHEMA does not name the protocol's schema")
	}
	for outcome, want := range map[string]int{`true`: 1, `false,"body":{}`: 0} {
		seen := &failures{TB: t}
		observe := CheckSchema(seen)
		observe(false, []byte(`{"seq":1,"type":"request","command":"next","arguments":{}}`))
		observe(true, []byte(`{"seq":1,"type":"response","request_seq":1,"command":"next","success":`+outcome+`}`))
		if seen.count != want {
			t.Errorf("with success=%s: %d failures, want %d", outcome, seen.count, want)
		}
	}
}
