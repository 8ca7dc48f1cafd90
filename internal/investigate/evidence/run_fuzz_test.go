package evidence

import (
	"bytes"
	"strings"
	"testing"
	"unicode"
)

// FuzzRead checks that whatever opens can be shown in a terminal and compared.
func FuzzRead(f *testing.F) {
	header, records, _ := bytes.Cut(sample(), []byte("\n"))
	f.Add(header, records)
	for record := range bytes.Lines(records) {
		f.Add(header, record)
	}
	f.Add(header, []byte(`{"gap":{"hits":-1}}`+"\n"+`{"story":"\u001b[2J"}`))
	known := must(parse(string(sample())))
	f.Fuzz(func(t *testing.T, header, records []byte) {
		run, err := parse(string(header) + "\n" + string(records))
		if err != nil {
			return
		}
		for _, text := range []string{run.String(), Compare(run, known).String(), Compare(known, run).String(), Compare(run, run).String()} {
			if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Errorf("a control character in %q", text)
			}
		}
	})
}
