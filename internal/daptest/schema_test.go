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
