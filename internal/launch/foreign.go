package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// foreignType is the debug type of another debugger, whose simple entries of launch.json can be read as Tandem's.
type foreignType struct {
	runtime string
	// renamed has Tandem's attribute for each of its own, the preferred one last.
	renamed [][2]string
	// refused would change which program runs or where its files are.
	refused []string
	// unused change only how it is debugged.
	unused []string
}

var (
	pythonType = foreignType{
		runtime: "python",
		renamed: [][2]string{{"pythonPath", "runtimeExecutable"}, {"python", "runtimeExecutable"}, {"pythonArgs", "runtimeArgs"}, {"host", "hostName"}},
		refused: []string{"code", "sudo", "listen"},
		unused:  []string{"django", "gevent", "jinja", "justMyCode", "pathMappings", "subProcess"},
	}
	nodeType = foreignType{
		runtime: "node",
		renamed: [][2]string{{"address", "hostName"}},
		refused: []string{"runtimeVersion", "websocketAddress"},
		unused:  []string{"localRoot", "outFiles", "remoteRoot", "restart", "skipFiles", "sourceMapPathOverrides"},
	}
	foreignTypes = map[string]foreignType{"debugpy": pythonType, "python": pythonType, "node": nodeType, "pwa-node": nodeType}
)

// inspectorPort is where VS Code's debugger for Node.js attaches by default.
const inspectorPort = "9229"

// translate returns the entry with Tandem's attributes, and notes on what it leaves out.
func (f foreignType) translate(e entry) (entry, []string, error) {
	given := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return e.text(name) == "" || e.text(name) == "false" })
	}
	if refused := given(f.refused); len(refused) > 0 {
		return nil, nil, fmt.Errorf("only its own debugger applies %s; say what to run in place of the configuration's name", refused[0])
	}
	own := maps.Clone(e)
	own["runtime"], _ = json.Marshal(f.runtime)
	for _, names := range f.renamed {
		if e[names[0]] != nil {
			own[names[1]] = e[names[0]]
		}
	}
	var err error
	switch attaches := e.text("request") == "attach"; {
	case attaches && e["connect"] != nil:
		var connect entry
		if json.Unmarshal(e["connect"], &connect) != nil {
			err = errors.New("connect must be an object with host and port")
		}
		own["hostName"], own["port"] = connect["host"], connect["port"]
	case attaches && f.runtime == "node" && e["processId"] == nil:
		own["port"] = json.RawMessage(cmp.Or(string(e["port"]), inspectorPort))
	case !attaches && f.runtime == "node" && e.text("program") == "":
		err = own.joinCommand()
	}
	var notes []string
	if unused := given(f.unused); len(unused) > 0 {
		notes = append(notes, "Tandem does not apply "+strings.Join(unused, ", "))
	}
	return own, notes, err
}

// joinCommand reads a runtimeExecutable without a program, such as npm with the runtimeArgs run and dev, as a command.
func (e entry) joinCommand() error {
	if e["runtimeExecutable"] == nil && e["runtimeArgs"] == nil {
		return nil
	}
	args, err := parseArgs("runtimeArgs", e["runtimeArgs"])
	e["command"], _ = json.Marshal(append([]string{cmp.Or(e.text("runtimeExecutable"), "node")}, args...))
	delete(e, "runtimeExecutable")
	delete(e, "runtimeArgs")
	return err
}
