package overview

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/target"
)

func TestPlaces(t *testing.T) {
	for want, b := range map[string]breakpointInfo{
		"src/A.java:7":         {File: "/space/src/A.java", Line: 7},
		"/other/A.java:7":      {File: "/other/A.java", Line: 7},
		"shop/A.java:7":        {File: "shop/A.java", Line: 7},
		"exit of A.total":      {Class: "A", Method: "total", AtExit: true},
		"field A.count":        {Class: "A", Field: "count"},
		"throw of IOException": {Exception: "IOException"},
	} {
		if got := filepath.ToSlash(b.place("/space")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProcessesSayWhyNot(t *testing.T) {
	runtime := Runtime{Name: "jvm", Option: "-debug", Discover: func(context.Context) ([]target.Process, error) {
		return []target.Process{
			{PID: 1, Name: "a\tb\u202e", Agent: &target.Agent{Server: true, Attachable: true, Port: 5005}},
			{PID: 22},
			{PID: 3, Name: "Main", Agent: &target.Agent{Port: 4000}},
		}, nil
	}}
	var out strings.Builder
	if err := Processes(t.Context(), &out, []Runtime{runtime}, false); err != nil {
		t.Fatal(err)
	}
	want := `PID  RUNTIME  NAME        PORT  ATTACHABLE
1    jvm      a\tb\u202e  5005  yes
22   jvm      -           -     no: it has no debug agent; restart it with -debug
3    jvm      Main        -     no: it called a debugger at its start and takes no other; if that is Tandem, join its session (see ` + "`tandem status`)\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
