package overview

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/tandem-debug/tandem/internal/printable"
	"github.com/tandem-debug/tandem/internal/session"
)

// page is text for a terminal. All that goes into it has its control characters spelled out.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n")
}

// table lines up rows, of which the first is the heading.
func (p *page) table(indent string, rows [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(each(row, printable.Line), "\t"))
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		p.WriteString(indent + strings.TrimRight(line, " \n") + "\n")
	}
}

func describe(status statusInfo, workspace string) string {
	if status.Hub == nil {
		return "No hub is running, so there are no sessions. It starts with the first editor or agent.\n"
	}
	var p page
	p.line("Hub: tandem %s, process %d", status.Hub.Version, status.Hub.PID)
	if status.Hub.Version != status.Version {
		p.line("This is tandem %s. The hub keeps its version until all its editors and agents have closed.", status.Version)
	}
	if len(status.Sessions) == 0 && workspace != "" {
		p.line("No sessions in %s.", workspace)
	} else if len(status.Sessions) == 0 {
		p.line("No sessions.")
	}
	for _, s := range status.Sessions {
		p.line("")
		p.session(s)
	}
	return p.String()
}

func (p *page) session(s sessionInfo) {
	p.line("Session %s: %s, %s (run %d)", s.ID, cmp.Or(s.Program, "no program yet"), s.State, s.Run)
	p.line("  Workspace:     %s", s.Workspace)
	if s.StartedBy != nil {
		p.line("  Started by:    %s", names(*s.StartedBy))
	}
	p.line("  Clients:       %s", names(s.Clients...))
	p.line("  Agent access:  %s", s.AgentAccess)
	if s.OpenURL != "" {
		p.line("  Open:          %s", s.OpenURL)
		p.line("  Pages open:    %d", s.Pages)
	}
	if s.LANURL != "" {
		p.line("  On a phone:    %s", s.LANURL)
		p.qrCode(s.LANURL)
	}
	if len(s.Breakpoints) > 0 {
		rows := [][]string{{"BREAKPOINT", "OWNER", "PLACE", "STOPS", "STATE", "HITS", "ENGINE", "COST", "NOTE"}}
		for _, b := range s.Breakpoints {
			state, note := b.State, cmp.Or(b.WhyNoHits, b.EngineReason)
			if b.Paused != "" {
				state, note = "paused", b.Paused
			} else if b.Spent {
				state = "spent"
			}
			hits := strconv.Itoa(b.Hits)
			if b.Dropped > 0 {
				hits += fmt.Sprintf(" (%d dropped)", b.Dropped)
			}
			rows = append(rows, []string{
				string(b.ID), b.Owner.ID, b.place(s.Workspace), b.Stops, state, hits, cmp.Or(string(b.Engine), "-"), cmp.Or(b.Cost, "-"), note,
			})
		}
		p.line("")
		p.table("  ", rows)
	}
	if len(s.Stops) > 0 {
		rows := [][]string{{"STOP", "THREAD", "AT", "REASON", "HELD BY"}}
		for _, stop := range s.Stops {
			thread, at := stop.ThreadName, stop.Location.ClassName+"."+stop.Location.MethodName
			if stop.AllThreads {
				thread += " and all others"
			}
			if stop.Location.Line > 0 {
				at += ":" + strconv.Itoa(stop.Location.Line)
			}
			rows = append(rows, []string{string(stop.ID), thread, at, string(stop.Reason), names(stop.HeldBy...)})
		}
		p.line("")
		p.table("  ", rows)
	}
}

func names(clients ...clientInfo) string {
	return strings.Join(each(clients, func(c clientInfo) string { return session.Who(c).String() }), ", ")
}

func (b breakpointInfo) place(workspace string) string {
	place := cmp.Or(b.File, b.Class)
	if inside, err := filepath.Rel(workspace, b.File); err == nil && filepath.IsLocal(inside) {
		place = inside
	}
	switch {
	case b.Exception != "":
		place = "throw of " + b.Exception
	case b.Field != "":
		place = "field " + b.Class + "." + b.Field
	case b.Line > 0:
		place += ":" + strconv.Itoa(b.Line)
	default:
		place += "." + b.Method
	}
	if b.AtExit {
		return "exit of " + place
	}
	return place
}
