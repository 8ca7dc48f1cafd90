package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const maxAttachTimeout = time.Hour

// commonAttributes are those of both requests.
type commonAttributes struct {
	Runtime     string          `json:"runtime"`
	SourcePaths []string        `json:"sourcePaths"`
	Cwd         string          `json:"cwd"`
	Session     string          `json:"session"`
	Listen      json.RawMessage `json:"listen"`
}

// Attributes are those of a launch request that say what to run, as an editor sends them and launch.json holds them.
type Attributes struct {
	commonAttributes
	Command            json.RawMessage            `json:"command"`
	Program            string                     `json:"program"`
	Module             string                     `json:"module"`
	RuntimeExecutable  string                     `json:"runtimeExecutable"`
	RuntimeArgs        json.RawMessage            `json:"runtimeArgs"`
	ProjectName        string                     `json:"projectName"`
	ShortenCommandLine string                     `json:"shortenCommandLine"`
	Encoding           string                     `json:"encoding"`
	MainClass          string                     `json:"mainClass"`
	Jar                string                     `json:"jar"`
	ClassPaths         []string                   `json:"classPaths"`
	ModulePaths        []string                   `json:"modulePaths"`
	Args               json.RawMessage            `json:"args"`
	VMArgs             json.RawMessage            `json:"vmArgs"`
	Env                map[string]json.RawMessage `json:"env"`
	EnvFile            json.RawMessage            `json:"envFile"`
	JavaExec           string                     `json:"javaExec"`
	JDKPath            string                     `json:"jdkPath"`
}

// AttachAttributes are those of an attach request that say where the program is.
type AttachAttributes struct {
	commonAttributes
	HostName          string          `json:"hostName"`
	Port              json.RawMessage `json:"port"`
	ProcessID         json.RawMessage `json:"processId"`
	URL               string          `json:"url"`
	ReproductionScope Scope           `json:"reproductionScope"`
	LANAddress        string          `json:"lanAddress"`
	Timeout           json.RawMessage `json:"timeout"` // milliseconds
}

// Spec reads the files of envFile. A relative cwd starts at clientDir.
func (a Attributes) Spec(clientDir string) (spec Spec, err error) {
	switch {
	case a.Session != "":
		return spec, errors.New(`session joins a running session, so it needs "request": "attach"`)
	case a.listens():
		return spec, errors.New(`listen waits for programs that others start, so it needs "request": "attach"`)
	}
	spec = Spec{
		Runtime: a.Runtime, Module: a.Module, RuntimeExec: a.RuntimeExecutable,
		Program: a.Program, Jar: a.Jar, MainClass: a.MainClass, Project: a.ProjectName,
		ClassPaths: a.ClassPaths, ModulePaths: a.ModulePaths, SourcePaths: a.SourcePaths,
		JDK: a.JDKPath, JavaExec: a.JavaExec, Dir: a.Cwd, Shorten: a.ShortenCommandLine, Encoding: a.Encoding,
	}
	if spec.Command, err = parseArgs("command", a.Command); err != nil {
		return spec, err
	}
	if len(spec.Command) == 0 && a.MainClass+a.Jar+a.Program+a.Module == "" {
		return spec, errors.New("there is nothing to launch; give mainClass, jar, program, module or command")
	}
	if spec.Args, err = parseArgs("args", a.Args); err != nil {
		return spec, err
	}
	if spec.VMArgs, err = parseArgs("vmArgs", a.VMArgs); err != nil {
		return spec, err
	}
	if spec.RuntimeArgs, err = parseArgs("runtimeArgs", a.RuntimeArgs); err != nil {
		return spec, err
	}
	spec.Env, err = a.environment(clientDir)
	return spec, err
}

// environment lets envFile win over env, and a later file over an earlier one, as Microsoft's Java debugger does.
func (a Attributes) environment(clientDir string) (map[string]string, error) {
	env := map[string]string{}
	for name, raw := range a.Env {
		value, ok := scalar(raw)
		if !ok {
			return nil, fmt.Errorf("env: the value of %s must be a string", name)
		}
		env[name] = value
	}
	var files []string
	if file, ok := scalar(a.EnvFile); ok {
		files = []string{file}
	} else if json.Unmarshal(a.EnvFile, &files) != nil {
		return nil, errors.New("envFile must be a string or an array of strings")
	}
	for _, file := range files {
		if file == "" {
			continue
		}
		fromFile, err := ReadEnvFile(within(within(clientDir, a.Cwd), file))
		if err != nil {
			return nil, err
		}
		maps.Copy(env, fromFile)
	}
	return env, nil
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

// Spec has Attach or Listen, or neither if Session names a session to join.
func (a AttachAttributes) Spec() (spec Spec, err error) {
	spec = Spec{Runtime: a.Runtime, SourcePaths: a.SourcePaths, Dir: a.Cwd}
	if a.listens() {
		spec.Listen, err = a.listenAddress()
	} else {
		spec.Attach, err = a.address()
	}
	return spec, err
}

// listenAddress reads a port, "host:port", or true for any free port. With true, hostName and port apply.
func (a AttachAttributes) listenAddress() (*Listen, error) {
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
	return &Listen{Host: host, Port: int(number)}, nil
}

// address gives nil for a join.
func (a AttachAttributes) address() (*Attach, error) {
	port, portErr := parseNumber("port", a.Port, math.MaxUint16)
	pid, pidErr := parseNumber("processId", a.ProcessID, math.MaxInt32)
	timeout, timeoutErr := parseNumber("timeout", a.Timeout, int(maxAttachTimeout.Milliseconds()))
	if err := cmp.Or(portErr, pidErr, timeoutErr); err != nil {
		return nil, err
	}
	attach := &Attach{URL: a.URL, Scope: a.ReproductionScope, LANAddress: a.LANAddress, Timeout: time.Duration(timeout) * time.Millisecond}
	switch {
	case a.Session != "" && port == 0 && pid == 0:
		return nil, nil
	case a.Session == "" && port != 0 && pid == 0:
		attach.Host, attach.Port = cmp.Or(a.HostName, "127.0.0.1"), port
	case a.Session == "" && port == 0 && pid != 0:
		attach.PID = pid
	case a.Session == "" && port == 0 && pid == 0 && a.URL != "":
	default:
		return nil, errors.New(`attach needs exactly one of port (with hostName), processId, url, listen and session (an id or "auto")`)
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
		args, err := SplitArgs(line)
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
