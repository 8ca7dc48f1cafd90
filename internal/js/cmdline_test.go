package js

import (
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/target"
)

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]struct {
		shape    target.Shape
		launcher string
	}{
		"node -r setup.js app.js --watch --inspect-brk": {target.Direct, ""},
		"node --test":                        {target.Build, ""},
		"node --watch app.js":                {target.Build, "node --watch"},
		"node /lib/npm/bin/npm-cli.js start": {target.Build, "npm"},
		"node /app/tsx/dist/cli.mjs app.ts":  {target.Build, "tsx"},
		"pnpm test":                          {target.Build, "pnpm"},
		"./start.sh":                         {target.Script, ""},
	} {
		argv := strings.Fields(line)
		if shape, err := shapeOf(argv, "/app", ""); shape != want.shape || err != nil || launcherIn(argv) != want.launcher {
			t.Errorf("%s: shape %d, launcher %q, %v; want %+v", line, shape, launcherIn(argv), err, want)
		}
	}
}
