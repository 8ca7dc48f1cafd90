//go:build !linux

package discover

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// readTraces takes a process for a JVM by its program's name, or by performance data no older than itself.
func readTraces(ctx context.Context, p *process.Process) (traces, error) {
	found := traces{ownPID: int(p.Pid)}
	created, err := p.CreateTimeWithContext(ctx)
	if err != nil {
		return traces{}, notOurs(p.Pid)
	}
	temp := os.TempDir()
	if runtime.GOOS == "darwin" { // HotSpot uses the user's own folder, whatever TMPDIR says
		temp = "/var/folders/*/*/T"
	}
	name, _ := p.NameWithContext(ctx)
	files, _ := filepath.Glob(filepath.Join(temp, "hsperfdata_*", strconv.Itoa(int(p.Pid))))
	for _, file := range files {
		perf := parsePerfData(readPerfFile(file))
		// A killed JVM leaves its file, and its pid is used again. One that waits in suspend=y has no start time yet.
		written := perf.started
		if info, err := os.Stat(file); err == nil && written.IsZero() && isLauncher(name) {
			written = info.ModTime()
		}
		if !written.Before(time.UnixMilli(created)) {
			found.perf, found.attachDir = perf, filepath.Dir(filepath.Dir(file))
			return found, nil
		}
	}
	if !isLauncher(name) {
		return traces{}, notJVM(p.Pid)
	}
	if _, err := p.CmdlineSliceWithContext(ctx); err != nil {
		return traces{}, notOurs(p.Pid)
	}
	return found, nil
}

// readPerfFile opens through a root, since only then does Go on Windows share the right to delete. The JVM holds that
// right, to have the file go when it exits.
func readPerfFile(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenInRoot(filepath.Split(path))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxFileBytes))
	return data
}

// hasDebugger is false when it cannot tell, and only Linux shows the threads of another process.
func hasDebugger(int) bool { return false }
