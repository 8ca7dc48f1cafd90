package sourcemap

import (
	"encoding/json"
	"net/url"
)

// Moved writes the map of a script whose code has moved along its lines. column gives the new one of each position,
// and is asked in order. Sources on a web server are named by their paths, so that the map can be served from another.
func (m *Map) Moved(column func(Position) int) ([]byte, error) {
	var mappings []byte
	var last [fieldCount]int64
	line := int32(0)
	for i, s := range m.segments {
		if i > 0 && s.line == line {
			mappings = append(mappings, ',')
		}
		for ; line < s.line; line++ {
			mappings, last[fieldColumn] = append(mappings, ';'), 0
		}
		fields := []int64{int64(column(s.generated())), int64(s.source), int64(s.originalLine), int64(s.originalColumn), int64(s.name)}
		if s.source == none {
			fields = fields[:fieldSource]
		} else if s.name == none {
			fields = fields[:fieldName]
		}
		for field, value := range fields {
			mappings, last[field] = appendVLQ(mappings, value-last[field]), value
		}
	}
	doc := document{Version: 3, Names: append([]string{}, m.names...), Mappings: new(string(mappings))}
	for _, source := range m.Sources {
		name := source.URL
		if address, err := url.Parse(name); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
			name = address.RequestURI()
		}
		doc.Sources, doc.SourcesContent = append(doc.Sources, name), append(doc.SourcesContent, source.Content)
	}
	return json.Marshal(doc)
}

func appendVLQ(out []byte, value int64) []byte {
	const more = 32
	rest := value << 1
	if value < 0 {
		rest = -value<<1 | 1
	}
	for ; rest >= more; rest >>= 5 {
		out = append(out, vlqDigits[rest%more|more])
	}
	return append(out, vlqDigits[rest])
}
