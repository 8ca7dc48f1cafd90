package daptest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tandem-debug/tandem/internal/dapclient"
)

// protocolSchema is the official schema, with a root that picks one of its definitions.
type protocolSchema struct {
	resolved *jsonschema.Resolved
	defined  map[string]*jsonschema.Schema
}

// loadSchema gives nil when DAP_SCHEMA is not set.
var loadSchema = sync.OnceValues(func() (*protocolSchema, error) {
	path := os.Getenv("DAP_SCHEMA")
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	var root jsonschema.Schema
	if err == nil {
		err = json.Unmarshal(text, &root)
	}
	if err != nil {
		return nil, fmt.Errorf("DAP_SCHEMA: %w", err)
	}
	// The file declares draft 4, which the library lacks. It uses no keyword whose meaning differs in draft 7.
	root.Schema = "http://json-schema.org/draft-07/schema#"
	// Any object fits both launch's and attach's arguments, so no restart could meet the file's oneOf.
	again := root.Definitions["RestartArguments"].Properties["arguments"]
	again.AnyOf, again.OneOf = again.OneOf, nil
	root.Properties = map[string]*jsonschema.Schema{}
	for name := range root.Definitions {
		root.Properties[name] = &jsonschema.Schema{Ref: "#/definitions/" + name}
	}
	resolved, err := root.Resolve(nil)
	return &protocolSchema{resolved, root.Definitions}, err
})

// CheckSchema returns an observer that fails the test on a message that breaks the schema. A test may send such a
// request on purpose, and the adapter must then not accept it.
func CheckSchema(t testing.TB) dapclient.Observer {
	t.Helper()
	schema, err := loadSchema()
	check(t, err)
	var badRequests sync.Map // what is wrong, by seq
	return func(fromAdapter bool, raw []byte) {
		if schema == nil {
			return
		}
		var message dapclient.Message
		_ = json.Unmarshal(raw, &message) // validate reports it
		switch err := schema.validate(raw); {
		case err == nil:
		case fromAdapter || message.Type == "response":
			t.Errorf("a message breaks the protocol's schema: %v\n%.2000s", err, raw)
		default:
			badRequests.Store(message.Seq, fmt.Sprintf("%v\n%.2000s", err, raw))
		}
		if fault, bad := badRequests.Load(message.RequestSeq); bad && fromAdapter && message.Success {
			t.Errorf("a request that breaks the protocol's schema was sent and accepted: %s", fault)
		}
	}
}

func (s *protocolSchema) validate(raw []byte) error {
	var message dapclient.Message
	var instance any
	if err := json.Unmarshal(raw, &message); err != nil {
		return err
	}
	if err := json.Unmarshal(raw, &instance); err != nil {
		return err
	}
	name := definitionOf(message)
	if s.defined[name] == nil {
		return fmt.Errorf("the protocol has no %s", name)
	}
	return s.resolved.Validate(map[string]any{name: instance})
}

func definitionOf(message dapclient.Message) string {
	kind, name := "Event", message.Event
	switch message.Type {
	case "request":
		kind, name = "Request", message.Command
	case "response":
		kind, name = "Response", message.Command
	}
	switch {
	case kind == "Response" && !message.Success:
		return "ErrorResponse"
	case name == "" || strings.HasPrefix(name, "tandem/"):
		return kind
	}
	return strings.ToUpper(name[:1]) + name[1:] + kind
}
