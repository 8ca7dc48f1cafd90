package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/unicode/norm"
)

const (
	maxLaunchJSON = 256 << 10
	// maxBrackets bounds the nesting, which hujson does not.
	maxBrackets    = 10_000
	maxNamesListed = 30
)

var (
	takenTypes = []string{"tandem", "java", "debugpy", "python", "node", "pwa-node"}
	// editorsOwn are the attributes that say how a person's editor debugs.
	editorsOwn = []string{"captures", "engine", "expiresSec", "maxLoad", "noDebug", "stepFilters", "stopOnEntry", "suspend", "workspace"}
)

// Configuration is an entry of launch.json, for a client that is no editor.
type Configuration struct {
	Spec Spec
	// Session, when set, is the session to join in place of Spec.
	Session string
	// Notes say what an editor would have done besides.
	Notes []string
}

// entry is a configuration or a compound.
type entry map[string]json.RawMessage

type launchJSON struct {
	Configurations []entry `json:"configurations"`
	Compounds      []entry `json:"compounds"`
}

// FindConfiguration reads the configuration with a name from the workspace's .vscode/launch.json, or else from a
// .code-workspace file in it.
func FindConfiguration(workspace, name string, getenv func(string) string) (Configuration, error) {
	paths := launchFiles(workspace)
	if len(paths) == 0 {
		return Configuration{}, fmt.Errorf("there is no %s; say what to run in place of a configuration's name",
			filepath.Join(workspace, ".vscode", "launch.json"))
	}
	var misses []error
	for _, path := range paths {
		file, err := readLaunchFile(workspace, path)
		if err != nil {
			return Configuration{}, errors.Join(append(misses, err)...)
		}
		found, err := file.find(name)
		if err != nil {
			misses = append(misses, fmt.Errorf("%s: %w", path, err))
			continue
		}
		configuration, err := found.configuration(variables{cmp.Or(file.home, workspace), file, getenv}, runtime.GOOS)
		if err != nil {
			return Configuration{}, fmt.Errorf("%s: %.80q: %w", path, name, err)
		}
		return configuration, nil
	}
	return Configuration{}, errors.Join(misses...)
}

// readSettings reads JSON as VS Code does. shape says what the value must be like.
func readSettings(path string, value any, shape string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > maxLaunchJSON:
		return fmt.Errorf("%s must be a plain file of at most %d KB", path, maxLaunchJSON>>10)
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return fmt.Errorf("%s has more than %d opening brackets", path, maxBrackets)
	}
	// hujson wants UTF-8 in comments too, and a line end after a last one.
	standard, err := hujson.Standardize([]byte(strings.TrimSuffix(strings.ToValidUTF8(text, "\uFFFD"), "\n") + "\n"))
	if err != nil {
		return fmt.Errorf("%s: %s", path, explainSyntax(err))
	}
	if json.Unmarshal(standard, value) != nil {
		return fmt.Errorf("%s must be an object in which %s", path, shape)
	}
	return nil
}

// explainSyntax keeps the line and column. It drops a quoted literal, which may be a password.
func explainSyntax(err error) string {
	message := strings.TrimPrefix(err.Error(), "hujson: ")
	if place, _, found := strings.Cut(message, "invalid literal"); found {
		return place + `this is no JSON value; text needs double quotes, one line, and \\ for each backslash`
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return message + "; the file is empty, or a bracket, a string or a comment is never closed"
	}
	return message
}

func (f launchJSON) find(name string) (entry, error) {
	var names []string
	var matches []entry
	var other entry
	for _, e := range f.Configurations {
		switch taken, named := slices.Contains(takenTypes, e.text("type")), e.isNamed(name); {
		case taken && named:
			matches = append(matches, e)
		case taken && e.text("name") != "":
			names = append(names, e.text("name"))
		case named:
			other = e
		}
	}
	// A copy of another debugger's entry, made for Tandem, may have kept its name.
	if own := slices.DeleteFunc(slices.Clone(matches), entry.isForeign); len(own) > 0 {
		matches = own
	}
	compound := slices.IndexFunc(f.Compounds, func(e entry) bool { return e.isNamed(name) })
	known := "the known ones are " + quoteNames(names)
	if len(names) == 0 {
		known = "no named one has any of the types " + strings.Join(takenTypes, ", ")
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("%d configurations are named %.80q; give each a name of its own", len(matches), name)
	case other != nil:
		return nil, fmt.Errorf("%.80q has the type %.80q, which is another debugger's; %s", name, other.text("type"), known)
	case compound >= 0:
		return nil, fmt.Errorf("%.80q is a compound, and a session runs one configuration; %s", name, known)
	}
	return nil, fmt.Errorf("no configuration is named %.80q; %s", name, known)
}

func quoteNames(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), maxNamesListed)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > maxNamesListed {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-maxNamesListed))
	}
	return strings.Join(quoted, ", ")
}

// isNamed takes an é of one character and one of two for the same, since no reader can tell them apart.
func (e entry) isNamed(name string) bool {
	return norm.NFC.String(e.text("name")) == norm.NFC.String(name)
}

func (e entry) isForeign() bool {
	_, foreign := foreignTypes[e.text("type")]
	return foreign
}

func (e entry) text(attribute string) string {
	text, _ := scalar(e[attribute])
	return text
}

func (e entry) configuration(vars variables, goos string) (c Configuration, err error) {
	if e, err = e.on(goos); err != nil {
		return c, err
	}
	// Only a person can set a session's level, so an agent that started this one would get more than it grants.
	if access := e.text("agentAccess"); access != "" && access != "full" {
		return c, fmt.Errorf("its agentAccess is %.80q, so it is for a person to start in an editor; ask them", access)
	}
	if e.isForeign() {
		if e, c.Notes, err = foreignTypes[e.text("type")].translate(e); err != nil {
			return c, err
		}
	}
	switch request := e.text("request"); request {
	case "launch":
		var a Attributes
		if err = e.decode(&a, vars); err == nil {
			c.Spec, err = a.Spec(vars.workspace)
		}
	case "attach":
		var a AttachAttributes
		if err = e.decode(&a, vars); err == nil {
			c.Session = a.Session
			c.Spec, err = a.Spec()
		}
	default:
		err = fmt.Errorf(`request is %.80q; give "launch" or "attach"`, request)
	}
	// An editor's adapter runs in the workspace, and this client may not.
	c.Spec.Dir = startAt(vars.workspace, c.Spec.Dir)
	if c.Spec.JDK != "" {
		c.Spec.JDK = startAt(vars.workspace, c.Spec.JDK)
	}
	for _, program := range []*string{&c.Spec.JavaExec, &c.Spec.RuntimeExec} {
		if folder, _ := filepath.Split(*program); folder != "" { // a bare name is looked for on PATH
			*program = startAt(vars.workspace, *program)
		}
	}
	c.Notes = append(c.Notes, e.notes()...)
	return c, err
}

// startAt leaves a URI and a path with a drive or a share whole, for the session to resolve or refuse.
func startAt(workspace, path string) string {
	if strings.HasPrefix(path, "file:/") || strings.HasPrefix(path, `\\`) || strings.IndexByte(path, ':') == 1 {
		return path
	}
	return within(workspace, path)
}

// on lets a system's section replace whole attributes, as VS Code does.
func (e entry) on(goos string) (entry, error) {
	name := cmp.Or(map[string]string{"darwin": "osx", "windows": "windows"}[goos], "linux")
	var section entry
	if raw, has := e[name]; has && json.Unmarshal(raw, &section) != nil {
		return nil, fmt.Errorf("%s must be an object of attributes", name)
	}
	merged := maps.Clone(e)
	maps.Copy(merged, section)
	return merged, nil
}

// decode fills in variables only where they are read: one in preLaunchTask, say, is no reason to refuse.
func (e entry) decode(attributes any, vars variables) error {
	into := reflect.ValueOf(attributes).Elem()
	for _, field := range reflect.VisibleFields(into.Type()) {
		name := field.Tag.Get("json")
		if name == "" || e[name] == nil {
			continue
		}
		raw, err := vars.expandJSON(e[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if json.Unmarshal(raw, into.FieldByIndex(field.Index).Addr().Interface()) != nil {
			wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "an array of strings", reflect.Map: "an object"}
			return fmt.Errorf("%s must be %s", name, wanted[field.Type.Kind()])
		}
	}
	return nil
}

func (e entry) notes() (notes []string) {
	if task := e.text("preLaunchTask"); task != "" {
		notes = append(notes, fmt.Sprintf("preLaunchTask %.80q was not run, so what it builds may be stale", task))
	}
	if task := e.text("postDebugTask"); task != "" {
		notes = append(notes, fmt.Sprintf("postDebugTask %.80q will not be run", task))
	}
	if strings.HasSuffix(e.text("console"), "Terminal") {
		notes = append(notes, "the program gets no terminal, so nobody can type to it")
	}
	unused := slices.DeleteFunc(slices.Clone(editorsOwn), func(name string) bool { return e.text(name) == "" || e.text(name) == "false" })
	if len(unused) > 0 {
		notes = append(notes, "only an editor applies "+strings.Join(unused, ", "))
	}
	return notes
}
