//go:build all

package load_test

import (
	"context"
	"testing"

	"github.com/tandem-debug/tandem/internal/demo/rig"
	"github.com/tandem-debug/tandem/internal/e2e/load"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// sizes are past the bounds that each load meets, as far as that is cheap. A load without one is only for the benchmark.
var sizes = map[string]int{
	"hits-burst": 200_000, "hits-wide": 2000, "virtual-alive": 6000, "classes": 5000, "copies": 300, "map": 200_000,
	"string": 50_000_000, "strings": 200, "output-line": 20_000, "restart": 5000, "editor-stalls": 5000, "agent-stalls": 5,
}

func TestLoads(t *testing.T) {
	for _, l := range load.All() {
		if sizes[l.Name] == 0 {
			continue
		}
		t.Run(l.Name, func(t *testing.T) {
			if l.Release == 0 {
				run(t, jvmtest.Default(t), l)
			} else {
				jvmtest.EachFrom(t, l.Release, func(t *testing.T, jdk jvmtest.JDK) { run(t, jdk, l) })
			}
		})
	}
}

func run(t *testing.T, jdk jvmtest.JDK, l load.Load) {
	fixture := jvmtest.Compile(t, jdk, "load")
	setup := load.Setup{Tandem: jvmtest.Binary(t), JDK: rig.JDK(jdk.Home), Sources: fixture.Sources, Classes: fixture.Classes}
	ctx, cancel := context.WithTimeout(t.Context(), 3*jvmtest.Patience)
	defer cancel()
	scene, err := load.Open(ctx, setup)
	if err != nil {
		t.Fatal(err)
	}
	defer scene.Close()
	if err := scene.Run(ctx, l, sizes[l.Name]); err != nil {
		t.Fatal(err)
	}
}
