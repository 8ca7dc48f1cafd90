package dap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/manual"
)

// attribute is a row of the reference. As JSON it is the JSON Schema that VS Code reads.
type attribute struct {
	Name     string         `json:"-"`
	Type     jsonTypes      `json:"type,omitempty"`
	Doc      string         `json:"markdownDescription,omitempty"`
	More     string         `json:"-"` // the page of the manual that says more
	Default  any            `json:"-"`
	Sample   any            `json:"-"` // what completion inserts where there is no default
	Choices  []choice       `json:"-"`
	Minimum  any            `json:"minimum,omitempty"`
	Above    any            `json:"exclusiveMinimum,omitempty"`
	Maximum  any            `json:"maximum,omitempty"`
	Items    *attribute     `json:"items,omitempty"`
	AnyOf    []attribute    `json:"anyOf,omitempty"`
	Values   any            `json:"additionalProperties,omitempty"`
	Snippets []snippet      `json:"defaultSnippets,omitempty"`
	Members  attributeTable `json:"properties,omitempty"`
}

type (
	attributeTable []attribute
	attributeGroup struct {
		title    string
		requests []string
		table    attributeTable
	}
	jsonTypes string // one, or several with | between them
	choice    struct{ value, doc string }
	snippet   struct {
		Label string          `json:"label"`
		Body  json.RawMessage `json:"body"`
	}
)

func TestTheTablesHaveTheAttributesThatTheAdapterReads(t *testing.T) {
	launchTypes := attributeTypes(reflect.TypeFor[launchAttributes]())
	// A launch reads these only to refuse them.
	delete(launchTypes, "session")
	delete(launchTypes, "listen")
	compareTable(t, "launch", launchTypes, tableOf("launch"))
	compareTable(t, "attach", attributeTypes(reflect.TypeFor[attachAttributes]()), tableOf("attach"))
}

func TestTheManualListsTheAttributesAsTheyAre(t *testing.T) {
	var page strings.Builder
	for _, group := range attributeGroups() {
		writeTable(&page, "## "+group.title, group.table)
	}
	manual.Check(t, "../docs/attributes.md", "dap", page.String()+"\n")
}

func TestTheExtensionHasTheManualsAttributes(t *testing.T) {
	const key, indent = `"configurationAttributes": `, "        "
	schemas := attributeTable{{Name: "launch", Members: tableOf("launch")}, {Name: "attach", Members: tableOf("attach")}}
	manual.CheckFile(t, "../vscode-extension/package.json", "dap", func(manifest string) string {
		before, rest, _ := strings.Cut(manifest, key)
		var old json.RawMessage
		var schema bytes.Buffer
		if err := cmp.Or(json.NewDecoder(strings.NewReader(rest)).Decode(&old), json.Indent(&schema, plainJSON(schemas), indent, "  ")); err != nil {
			t.Fatal(err)
		}
		return before + key + schema.String() + rest[len(old):]
	})
}

func tableOf(request string) (table attributeTable) {
	for _, group := range attributeGroups() {
		if slices.Contains(group.requests, request) {
			table = append(table, group.table...)
		}
	}
	return table
}

func attributeTypes(attributes reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(attributes) {
		if name := field.Tag.Get("json"); name != "" {
			types[name] = field.Type
		}
	}
	return types
}

func compareTable(t *testing.T, path string, types map[string]reflect.Type, table attributeTable) {
	t.Helper()
	kinds := map[reflect.Kind]jsonTypes{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number",
		reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object",
	}
	for _, a := range table {
		goType, at := types[a.Name], path+"."+a.Name
		if goType == nil {
			t.Errorf("%s is listed twice, or the adapter does not read it", at)
			continue
		}
		delete(types, a.Name)
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		if a.Doc == "" {
			t.Errorf("%s has no description", at)
		}
		switch want := kinds[goType.Kind()]; {
		case goType == reflect.TypeFor[json.RawMessage](): // it takes several types
		case a.Type != want:
			t.Errorf("%s has the type %s in the table, and %s in the adapter", at, a.Type, want)
		case goType.Kind() == reflect.Struct:
			compareTable(t, at, attributeTypes(goType), a.Members)
		case a.Name == "captures" && goType == reflect.TypeFor[[]json.RawMessage]():
			compareTable(t, at, attributeTypes(reflect.TypeFor[captureAttribute]()), a.Items.Members)
		}
	}
	if len(types) > 0 {
		t.Errorf("the table of %s lacks %v", path, slices.Sorted(maps.Keys(types)))
	}
}

// writeTable gives each attribute that has members a table of its own, after this one.
func writeTable(page *strings.Builder, heading string, table attributeTable) {
	fmt.Fprintf(page, "\n%s\n\n| Attribute | Type | Default | Meaning |\n|---|---|---|---|\n", heading)
	var nested strings.Builder
	for _, a := range table {
		members := a.Members
		if a.Items != nil {
			members = a.Items.Members
		}
		if members != nil {
			a.More = "#" + strings.ToLower(a.Name)
			writeTable(&nested, "### "+a.Name, members)
		}
		name, fallback, meaning := "`"+a.Name+"`", "", a.Doc
		if a.More != "" {
			name = fmt.Sprintf("[%s](%s)", name, a.More)
		}
		if a.Default != nil {
			fallback = fmt.Sprintf("`%s`", plainJSON(a.Default))
		}
		for _, c := range a.Choices {
			meaning += fmt.Sprintf("<br>`%s`: %s", c.value, c.doc)
		}
		fmt.Fprintf(page, "| %s | %s | %s | %s |\n", name, strings.ReplaceAll(string(a.Type), "|", ", "), fallback, meaning)
	}
	page.WriteString(nested.String())
}

func (a attribute) MarshalJSON() ([]byte, error) {
	type fields attribute
	schema := struct {
		fields
		Enum     []string `json:"enum,omitempty"`
		EnumDocs []string `json:"markdownEnumDescriptions,omitempty"`
		Inserted any      `json:"default,omitempty"`
	}{fields: fields(a), Inserted: a.Default}
	if a.Default == nil {
		schema.Inserted = a.Sample
	}
	if schema.Inserted == nil && a.Name != "" && a.Items != nil {
		schema.Inserted = []any{}
	}
	for _, c := range a.Choices {
		schema.Enum, schema.EnumDocs = append(schema.Enum, c.value), append(schema.EnumDocs, c.doc)
	}
	return plainJSON(schema), nil
}

// MarshalJSON makes an object that keeps the table's order.
func (table attributeTable) MarshalJSON() ([]byte, error) {
	var members []string
	for _, a := range table {
		members = append(members, fmt.Sprintf("%q:%s", a.Name, plainJSON(a)))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (types jsonTypes) MarshalJSON() ([]byte, error) {
	if several := strings.Split(string(types), "|"); len(several) > 1 {
		return json.Marshal(several)
	}
	return json.Marshal(string(types))
}

// plainJSON leaves < and > unescaped, as npm does when it rewrites package.json.
func plainJSON(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}
