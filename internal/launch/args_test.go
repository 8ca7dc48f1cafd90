package launch

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitArgs(t *testing.T) {
	for _, c := range []struct {
		text          string
		unix, windows []string // windows is the same unless given
	}{
		{text: " \t\r\n"},
		{text: " a\tb\n c ", unix: []string{"a", "b", "c"}},
		{text: `-Dname="a b" "" é`, unix: []string{"-Dname=a b", "", "é"}},
		{text: `"{\"a\": 1}" \"`, unix: []string{`{"a": 1}`, `"`}},
		{text: `$HOME *.java ~ a;b`, unix: []string{"$HOME", "*.java", "~", "a;b"}},
		{text: `C:\new\table "C:\Program Files\x" \\host\share\`, unix: []string{`C:\new\table`, `C:\Program Files\x`, `\\host\share\`}},
		{text: `"C:\a b\\" c`, unix: []string{`C:\a b\`, "c"}},
		{text: `"it's"`, unix: []string{"it's"}},
		{text: `'a b\'`, unix: []string{`a b\`}, windows: []string{"'a", `b\'`}},
		{text: `a\ b`, unix: []string{"a b"}, windows: []string{`a\`, "b"}},
	} {
		if c.windows == nil {
			c.windows = c.unix
		}
		for unix, want := range map[bool][]string{true: c.unix, false: c.windows} {
			if got, err := splitArgs(c.text, unix); err != nil || !slices.Equal(got, want) {
				t.Errorf("splitArgs(%q, unix=%v) = %q, %v; want %q", c.text, unix, got, err, want)
			}
		}
	}
}

func TestSplitArgsRefusesAnOpenQuote(t *testing.T) {
	if _, err := SplitArgs(`a "b c`); err == nil || !strings.Contains(err.Error(), "argument 2") {
		t.Errorf("got %v; want an error that names argument 2", err)
	}
}
