package launch

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestParseProcArgs(t *testing.T) {
	const start = "/jdk/bin/java\x00\x00\x00java\x00\x00Main\x00"
	for rest, want := range map[string][]string{
		"A=1\x00B=\x00\x00\x00ptr_munge=\x00": {"A=1", "B="},
		"A=1\x00ptr_munge=\x00th_port=\x00":   {"A=1"},
		"A=1\x00":                             {"A=1"},
		"\x00\x00":                            nil,
		"":                                    nil,
	} {
		argv, env, ok := parseProcArgs(append(binary.NativeEndian.AppendUint32(nil, 3), start+rest...))
		if !slices.Equal(argv, []string{"java", "", "Main"}) || !slices.Equal(env, want) || ok != (want != nil) {
			t.Errorf("%q: got %q, %q, %v", rest, argv, env, ok)
		}
	}
	for _, short := range [][]byte{nil, {3, 0}, append(binary.NativeEndian.AppendUint32(nil, 4), start...)} {
		if _, _, ok := parseProcArgs(short); ok {
			t.Errorf("%q was taken", short)
		}
	}
}
