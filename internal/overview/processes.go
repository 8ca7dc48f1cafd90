package overview

import (
	"cmp"
	"context"
	"io"
	"strconv"

	"github.com/tandem-debug/tandem/internal/printable"
	"github.com/tandem-debug/tandem/internal/target"
)

// Runtime is a kind of process, and how to find those.
type Runtime struct {
	Name     string
	Discover func(context.Context) ([]target.Process, error)
	// Option makes a program of this runtime wait for debuggers.
	Option string
}

type processInfo struct {
	PID        int    `json:"pid"`
	Runtime    string `json:"runtime"`
	Name       string `json:"name"`
	Attachable bool   `json:"attachable"`
	Port       int    `json:"port,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

// Processes prints the runtimes' processes on this machine, and whether a debugger can attach to each.
func Processes(ctx context.Context, out io.Writer, runtimes []Runtime, asJSON bool) (err error) {
	processes := []processInfo{}
	for _, runtime := range runtimes {
		found, err := runtime.Discover(ctx)
		if err != nil {
			return err
		}
		processes = append(processes, each(found, runtime.processOut)...)
	}
	text := describeProcesses(processes)
	if asJSON {
		if text, err = printable.JSON(map[string]any{"processes": processes}); err != nil {
			return err
		}
	}
	_, err = io.WriteString(out, text)
	return err
}

func (r Runtime) processOut(p target.Process) processInfo {
	info := processInfo{PID: p.PID, Runtime: r.Name, Name: p.Name}
	switch agent := p.Agent; {
	case agent == nil:
		info.Reason = "it has no debug agent; restart it with " + r.Option
	case !agent.Server:
		info.Reason = "it called a debugger at its start and takes no other; if that is Tandem, join its session (see `tandem status`)"
	case !agent.Attachable:
		info.Port = agent.Port
		info.Reason = "its debug agent is not listening, most likely since a debugger is attached; disconnect that, or if it is Tandem, join its session"
	default:
		info.Attachable, info.Port = true, agent.Port
	}
	return info
}

func describeProcesses(processes []processInfo) string {
	if len(processes) == 0 {
		return "Found no process to debug on this machine.\n"
	}
	rows := [][]string{{"PID", "RUNTIME", "NAME", "PORT", "ATTACHABLE"}}
	for _, p := range processes {
		port, attachable := "-", "yes"
		if p.Port != 0 {
			port = strconv.Itoa(p.Port)
		}
		if !p.Attachable {
			attachable = "no: " + p.Reason
		}
		rows = append(rows, []string{strconv.Itoa(p.PID), p.Runtime, cmp.Or(p.Name, "-"), port, attachable})
	}
	var p page
	p.table("", rows)
	return p.String()
}
