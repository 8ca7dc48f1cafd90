package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Hub is a runtime directory that no other client uses. The first command in it starts the hub's process.
type Hub struct{ tandem, dir string }

// NewHub makes the directory for a Tandem binary.
func NewHub(tandem string) (*Hub, error) {
	tandem, err := filepath.Abs(tandem)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "hub")
	return &Hub{tandem, dir}, err
}

// Command prepares `tandem ARGS` as a client of this hub.
func (h *Hub) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, h.tandem, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "TANDEM_RUNTIME_DIR="+h.dir), os.Stderr
	return cmd
}

// Process returns the running hub. It checks the command line, since the recorded id may be another's by now.
func (h *Hub) Process() (*process.Process, error) {
	text, _ := os.ReadFile(filepath.Join(h.dir, "hub.pid"))
	if pid, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32); err == nil {
		hub := &process.Process{Pid: int32(pid)}
		if line, _ := hub.Cmdline(); strings.Contains(line, h.dir) {
			return hub, nil
		}
	}
	return nil, fmt.Errorf("no hub runs in %s", h.dir)
}

// Close ends the hub, and with it any program that it launched.
func (h *Hub) Close() {
	if hub, err := h.Process(); err == nil {
		_ = hub.Terminate()
	}
	os.RemoveAll(h.dir)
}
