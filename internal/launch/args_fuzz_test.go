package launch

import (
	"slices"
	"strings"
	"testing"
)

// FuzzSplitArgs checks that the arguments, each put in double quotes, split into themselves.
func FuzzSplitArgs(f *testing.F) {
	for _, text := range []string{`a "b c" 'd e' "" f\ g`, `C:\dir\ "C:\a b\\" \"`, `"open`} {
		f.Add(text, true)
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, unix bool) {
		args, err := splitArgs(text, unix)
		if err != nil {
			return
		}
		var line strings.Builder
		for _, arg := range args {
			pieces := strings.Split(arg, `"`)
			for i, piece := range pieces { // backslashes before a quote are doubled
				pieces[i] += piece[len(strings.TrimRight(piece, `\`)):]
			}
			line.WriteString(` "` + strings.Join(pieces, `\"`) + `"`)
		}
		if again, err := splitArgs(line.String(), unix); err != nil || !slices.Equal(again, args) {
			t.Errorf("%q gives %q, but %q gives %q, %v", text, args, line.String(), again, err)
		}
	})
}
