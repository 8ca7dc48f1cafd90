package dap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// commonAttributes are those of both launch and attach. Unknown attributes are ignored, since editors add their own.
type commonAttributes struct {
	SourcePaths []string            `json:"sourcePaths"`
	Cwd         string              `json:"cwd"`
	Workspace   string              `json:"workspace"`
	AgentAccess string              `json:"agentAccess"`
	Suspend     string              `json:"suspend"`
	Captures    []json.RawMessage   `json:"captures"`
	Session     string              `json:"session"`
	StepFilters stepFilterAttribute `json:"stepFilters"`
	guardAttributes
	Listen json.RawMessage `json:"listen"`
}

type launchAttributes struct {
	commonAttributes
	Command            json.RawMessage            `json:"command"`
	Program            string                     `json:"program"`
	ProjectName        string                     `json:"projectName"`
	ShortenCommandLine string                     `json:"shortenCommandLine"`
	Encoding           string                     `json:"encoding"`
	Console            string                     `json:"console"`
	MainClass          string                     `json:"mainClass"`
	Jar                string                     `json:"jar"`
	ClassPaths         []string                   `json:"classPaths"`
	ModulePaths        []string                   `json:"modulePaths"`
	Args               json.RawMessage            `json:"args"`
	VMArgs             json.RawMessage            `json:"vmArgs"`
	Env                map[string]json.RawMessage `json:"env"`
	EnvFile            string                     `json:"envFile"`
	JavaExec           string                     `json:"javaExec"`
	JDKPath            string                     `json:"jdkPath"`
	StopOnEntry        bool                       `json:"stopOnEntry"`
	NoDebug            bool                       `json:"noDebug"`
}

type attachAttributes struct {
	commonAttributes
	HostName  string          `json:"hostName"`
	Port      json.RawMessage `json:"port"`
	ProcessID json.RawMessage `json:"processId"`
	Timeout   json.RawMessage `json:"timeout"` // milliseconds
}

// plan is what the attributes ask for.
type plan struct {
	spec       launch.Spec
	join       string // a session's id, in place of spec
	options    session.StartOptions
	captures   []session.BreakpointSpec
	guards     session.Guards
	stepFilter target.StepFilter
	noDebug    bool
}

func (a commonAttributes) plan(client *session.Client) (p plan, err error) {
	if !slices.Contains([]string{"", "thread", "all"}, a.Suspend) {
		return p, fmt.Errorf(`suspend is %q; give "thread" or "all"`, a.Suspend)
	}
	p.options = session.StartOptions{Workspace: a.Workspace, SuspendAll: a.Suspend == "all"}
	if a.AgentAccess != "" {
		if p.options.Access, err = session.ParseAccess(a.AgentAccess); err != nil {
			return p, err
		}
	}
	if p.stepFilter, err = a.StepFilters.filter(); err != nil {
		return p, fmt.Errorf("stepFilters: %w", err)
	}
	if p.guards, err = a.over(p.guards); err != nil {
		return p, err
	}
	for i, raw := range a.Captures {
		spec, err := parseCapture(raw, p.guards)
		if err == nil {
			err = client.CheckBreakpoint(spec)
		}
		if err != nil {
			return p, fmt.Errorf("captures[%d]: %w", i, err)
		}
		p.captures = append(p.captures, spec)
	}
	return p, nil
}

func (a launchAttributes) spec(clientDir string) (spec launch.Spec, err error) {
	switch {
	case a.Session != "":
		return spec, errors.New(`session joins a running session, so it needs "request": "attach"`)
	case a.listens():
		return spec, errors.New(`listen waits for programs that others start, so it needs "request": "attach"`)
	}
	spec = launch.Spec{
		Program: a.Program, Jar: a.Jar, MainClass: a.MainClass, Project: a.ProjectName,
		ClassPaths: a.ClassPaths, ModulePaths: a.ModulePaths, SourcePaths: a.SourcePaths,
		JDK: a.JDKPath, JavaExec: a.JavaExec, Dir: a.Cwd, Shorten: a.ShortenCommandLine, Encoding: a.Encoding,
	}
	if spec.Command, err = parseArgs("command", a.Command); err != nil {
		return spec, err
	}
	if len(spec.Command) == 0 && a.MainClass+a.Jar+a.Program == "" {
		return spec, errors.New("there is nothing to launch; give mainClass, jar, program or command")
	}
	if spec.Args, err = parseArgs("args", a.Args); err != nil {
		return spec, err
	}
	if spec.VMArgs, err = parseArgs("vmArgs", a.VMArgs); err != nil {
		return spec, err
	}
	spec.Env, err = a.environment(clientDir)
	return spec, err
}

// environment lets envFile win over env, as Microsoft's Java debugger does.
func (a launchAttributes) environment(clientDir string) (map[string]string, error) {
	env := map[string]string{}
	for name, raw := range a.Env {
		value, ok := scalar(raw)
		if !ok {
			return nil, fmt.Errorf("env: the value of %s must be a string", name)
		}
		env[name] = value
	}
	if a.EnvFile == "" {
		return env, nil
	}
	fromFile, err := launch.ReadEnvFile(within(within(clientDir, a.Cwd), a.EnvFile))
	maps.Copy(env, fromFile)
	return env, err
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (a commonAttributes) listens() bool {
	text, ok := scalar(a.Listen)
	return !ok || text != "" && text != "false"
}

// listenAddress reads a port, "host:port", or true for any free port. With true, hostName and port apply.
func (a attachAttributes) listenAddress() (*launch.Listen, error) {
	text, _ := scalar(a.Listen)
	host, port := "", text
	if text == "true" {
		host = a.HostName
		port, _ = scalar(a.Port)
	} else if named, number, err := net.SplitHostPort(text); err == nil {
		host, port = named, number
	}
	number, err := strconv.ParseUint(cmp.Or(port, "0"), 10, 16)
	switch {
	case a.Session != "" || len(a.ProcessID) > 0 || text != "true" && len(a.Port) > 0:
		return nil, errors.New("listen cannot go with session or processId, nor with a second port")
	case err != nil:
		return nil, fmt.Errorf(`listen is %.80s; give a port, "host:port", or true for any free port`, a.Listen)
	}
	return &launch.Listen{Host: host, Port: int(number)}, nil
}

// address gives nil for a join.
func (a attachAttributes) address() (*launch.Attach, error) {
	port, portErr := parseNumber("port", a.Port, math.MaxUint16)
	pid, pidErr := parseNumber("processId", a.ProcessID, math.MaxInt32)
	timeout, timeoutErr := parseNumber("timeout", a.Timeout, int(session.MaxWait.Milliseconds()))
	if err := cmp.Or(portErr, pidErr, timeoutErr); err != nil {
		return nil, err
	}
	attach := &launch.Attach{Timeout: time.Duration(timeout) * time.Millisecond}
	switch {
	case a.Session != "" && port == 0 && pid == 0:
		return nil, nil
	case a.Session == "" && port != 0 && pid == 0:
		attach.Host, attach.Port = cmp.Or(a.HostName, "127.0.0.1"), port
	case a.Session == "" && port == 0 && pid != 0:
		attach.PID = pid
	default:
		return nil, errors.New(`attach needs exactly one of port (with hostName), processId, listen and session (an id or "auto")`)
	}
	return attach, nil
}

// parseNumber also takes a string, which is what an editor's ${…} variables become. An absent number is zero.
func parseNumber(name string, raw json.RawMessage, ceiling int) (int, error) {
	text, ok := scalar(raw)
	number, err := strconv.Atoi(cmp.Or(strings.TrimSpace(text), "0"))
	if !ok || err != nil || number < 0 || number > ceiling {
		return 0, fmt.Errorf("%s is %.80s; give a whole number from 1 to %d", name, raw, ceiling)
	}
	return number, nil
}

func parseArgs(name string, raw json.RawMessage) ([]string, error) {
	if line, ok := scalar(raw); ok {
		args, err := launch.SplitArgs(line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return args, nil
	}
	var items []json.RawMessage
	ok := json.Unmarshal(raw, &items) == nil
	args := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		args[i], ok = scalar(items[i])
	}
	if !ok {
		return nil, fmt.Errorf("%s must be a string or an array of strings", name)
	}
	return args, nil
}

// scalar reads a string, number or boolean as text. Null and absence are empty.
func scalar(raw json.RawMessage) (text string, ok bool) {
	if len(raw) == 0 || json.Unmarshal(raw, &text) == nil {
		return text, true
	}
	return string(raw), raw[0] != '{' && raw[0] != '['
}
