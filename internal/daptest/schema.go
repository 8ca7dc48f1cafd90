package daptest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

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
	root.Properties = map[string]*jsonschema.Schema{}
	for name := range root.Definitions {
		root.Properties[name] = &jsonschema.Schema{Ref: "#/definitions/" + name}
	}
	resolved, err := root.Resolve(nil)
	return &protocolSchema{resolved, root.Definitions}, err
})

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
	if message.Type == "response" {
		kind, name = "Response", message.Command
	}
	switch {
	case message.Type == "request":
		kind, name = "Request", message.Command
	case kind == "Response" && !message.Success:
		return "ErrorResponse"
	case name == "" || strings.HasPrefix(name, "tandem/"):
		return kind
	}
	return strings.ToUpper(name[:1]) + name[1:] + kind
}
