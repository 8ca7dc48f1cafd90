package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/hub"
)

// versionTime bounds the wait for another binary's version.
const versionTime = 5 * time.Second

// Install checks this binary against the one on PATH, the runtime folder and the hub. It starts no hub.
func Install(ctx context.Context, executable, build string) []Finding {
	findings := []Finding{{OK, "Tandem", build + " at " + executable, ""}, checkPath(ctx, executable, build)}
	folder := checkFolder()
	if findings = append(findings, folder); folder.Verdict == Broken {
		return findings
	}
	return append(findings, checkHub(build))
}

func checkPath(ctx context.Context, executable, build string) Finding {
	const subject = "PATH"
	found, err := exec.LookPath("tandem")
	if err != nil {
		return Finding{Warning, subject, "has no tandem", "Add this binary's folder to PATH, or give clients its full path, as `tandem setup` does."}
	}
	theirs, _ := os.Stat(found)
	if ours, _ := os.Stat(executable); os.SameFile(ours, theirs) {
		return Finding{OK, subject, "finds this binary", ""}
	}
	ctx, cancel := context.WithTimeout(ctx, versionTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, found, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	version, told := strings.CutPrefix(strings.TrimSpace(string(out)), "tandem ")
	if !told {
		version = "version unknown"
	}
	if version == build && build != "dev" { // npm puts a launcher on PATH, which starts this binary
		return Finding{OK, subject, "finds this version, at " + found, ""}
	}
	return Finding{Warning, subject, fmt.Sprintf("finds another binary first: %s (%.60s)", found, version),
		"Clients that run `tandem` get that one. Replace it, or put this binary's folder before it."}
}

func checkFolder() Finding {
	const subject = "Runtime folder"
	path, err := hub.TryRuntimeDir()
	if err != nil {
		return Finding{Broken, subject, err.Error(), "Until then no hub can run, so editors and agents share no session."}
	}
	return Finding{OK, subject, path + ", which only you can enter", ""}
}

func checkHub(build string) Finding {
	const subject = "Hub"
	status, err := hub.Ask(hub.Query{Build: build})
	switch {
	case errors.Is(err, hub.ErrStaleSocket):
		return Finding{Warning, subject, err.Error(),
			"The next editor or agent replaces it. If nobody killed that hub, hub.log in the runtime folder may say why it ended."}
	case errors.Is(err, hub.ErrNoHub):
		return Finding{OK, subject, "none is running; it starts with the first editor or agent", ""}
	case err != nil:
		return Finding{Broken, subject, err.Error(),
			"Close your editors and agents. If this stays, end the process that hub.pid in the runtime folder names, and remove hub.sock there."}
	}
	running := fmt.Sprintf("%s, process %d", status.Build, status.PID)
	if status.Build != build {
		return Finding{Warning, subject, running + "; this binary is " + build,
			"They work together, but sessions behave as the hub's version does. Close all editors and agents, and a new hub starts with the next."}
	}
	return Finding{OK, subject, running, ""}
}
