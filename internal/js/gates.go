package js

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
)

// gate is a place in Node.js's own code at which a breakpoint of ours holds the program.
type gate struct {
	// function is an expression for the function at whose start it is. In it, this is Node.js's table of its own modules.
	// Node.js 20 takes no breakpoint by line in the modules of its snapshot.
	function string
	// module and line, which is some of its text, are for one that is loaded later.
	module, line string
	// condition lets libraries pass, while no breakpoint is in one.
	condition string
}

// loadingGates lie between the compiling of a script and its first statement. V8's own pause before a script does not
// come for those that are compiled as functions, as CommonJS modules are. The second also comes once a context is made.
var loadingGates = []gate{
	{function: `this.map.get("internal/modules/helpers").exports.makeRequireFunction`, condition: `!mod.filename?.includes("node_modules")`},
	{function: `this.map.get("internal/vm").exports.registerImportModuleDynamically`},
	{module: "node:internal/modules/esm/translators", line: "const __dirname = dirname(filename)", condition: `!filename.includes("node_modules")`},
}

// gates is what holds each new script until the points are bound in it.
type gates struct {
	beforeScripts string // the id of V8's instrumentation breakpoint
	libraries     bool
	builtins      string          // the id of Node.js's table of modules
	planted       map[gate]string // the ids of their breakpoints
}

func (t *nodeTarget) adjustGates(ctx context.Context) error {
	points := t.pointsWhere((*point).inCode)
	libraries := slices.ContainsFunc(points, func(p *point) bool { return isLibrary(p.file) })
	if len(points) == 0 || libraries != t.gates.libraries {
		t.removeGates(loadingGates...)
	}
	if t.gates.libraries = libraries; len(points) == 0 {
		if t.gates.beforeScripts != "" {
			t.conn.RemoveBreakpoint(t.gates.beforeScripts)
		}
		t.gates.beforeScripts = ""
		return nil
	}
	if t.gates.beforeScripts == "" {
		var answer struct{ BreakpointID string }
		if err := t.conn.Call(ctx, "Debugger.setInstrumentationBreakpoint", cdp.Params{"instrumentation": "beforeScriptExecution"}, &answer); err != nil {
			return err
		}
		t.gates.beforeScripts = answer.BreakpointID
	}
	for _, g := range loadingGates {
		condition := g.condition
		if libraries {
			condition = ""
		}
		if err := t.plantGate(ctx, g, probe.Named(condition)); err != nil {
			return err
		}
	}
	return nil
}

// plantGate does nothing while the gate's code is not there, as in a worker that has yet to set itself up.
func (t *nodeTarget) plantGate(ctx context.Context, g gate, condition string) (err error) {
	if _, planted := t.gates.planted[g]; planted || t.page != "" {
		return nil
	}
	var id string
	if g.function != "" {
		id, err = t.breakInFunction(ctx, g, condition)
	} else {
		id, err = t.breakAtLine(ctx, g, condition)
	}
	if id != "" {
		t.gates.planted[g] = id
	}
	if errors.As(err, new(*cdp.Error)) { // scripts are then bound as soon as they are heard of
		t.log.WithError(err).Debug("could not set a breakpoint in Node.js itself")
		return nil
	}
	return err
}

func (t *nodeTarget) breakAtLine(ctx context.Context, g gate, condition string) (string, error) {
	t.mu.Lock()
	module := t.byURL[g.module]
	t.mu.Unlock()
	if module == nil {
		return "", nil
	}
	var search struct{ Result []struct{ LineNumber int } }
	err := t.conn.Call(ctx, "Debugger.searchInContent", cdp.Params{"scriptId": module.ID, "query": g.line, "caseSensitive": true}, &search)
	if len(search.Result) == 0 {
		return "", err
	}
	return t.conn.SetBreakpoint(ctx, module.at(search.Result[0].LineNumber, 0), condition)
}

func (t *nodeTarget) breakInFunction(ctx context.Context, g gate, condition string) (_ string, err error) {
	if t.gates.builtins == "" {
		if t.gates.builtins, err = t.findBuiltins(ctx); t.gates.builtins == "" {
			return "", err
		}
	}
	var found cdp.Evaluated
	err = t.conn.Call(ctx, "Runtime.callFunctionOn", cdp.Params{
		"objectId": t.gates.builtins, "functionDeclaration": "function () { return " + g.function + " }" + ourSource, "silent": true,
	}, &found)
	if found.Result.Type != "function" {
		return "", err
	}
	var answer struct{ BreakpointID string }
	err = t.conn.Call(ctx, "Debugger.setBreakpointOnFunctionCall", cdp.Params{"objectId": found.Result.ID, "condition": condition}, &answer)
	return answer.BreakpointID, err
}

// findBuiltins takes the table from the closure of a function that was defined beside it.
func (t *nodeTarget) findBuiltins(ctx context.Context) (string, error) {
	var beside cdp.Evaluated
	params := cdp.Params{"expression": "process._linkedBinding" + ourSource, "silent": true, "disableBreaks": true, "objectGroup": "tandem-gates"}
	if err := t.conn.Call(ctx, "Runtime.evaluate", params, &beside); beside.Result.Type != "function" {
		return "", err
	}
	function, err := t.conn.Properties(ctx, beside.Result.ID)
	if err != nil {
		return "", err
	}
	scopes, err := t.conn.Properties(ctx, function["[[Scopes]]"].ID)
	for _, scope := range scopes {
		if strings.HasPrefix(scope.Description, "Closure") {
			if variables, _ := t.conn.Properties(ctx, scope.ID); variables["BuiltinModule"].ID != "" {
				return variables["BuiltinModule"].ID, nil
			}
		}
	}
	return "", err
}

func (t *nodeTarget) removeGates(unwanted ...gate) {
	for _, g := range unwanted {
		if id, planted := t.gates.planted[g]; planted {
			t.conn.RemoveBreakpoint(id)
			delete(t.gates.planted, g)
		}
	}
}

// prolong runs in the reader. A page that is held before a script evaluates nothing, so the loop might never come to
// that pause. It is exchanged at once for an ordinary one at the same place.
func (t *nodeTarget) prolong(p *pause) {
	t.prolonged = decode[struct{ URL, SourceMapURL string }](p.Data) != struct{ URL, SourceMapURL string }{}
	if t.prolonged {
		t.conn.Send("Debugger.pause", nil)
	}
	t.conn.Send(resume, nil)
}

// beforeScript ends V8's pause before a script, which disturbs no step.
func (t *nodeTarget) beforeScript(ctx context.Context, p *pause) {
	t.bindUnseen(ctx)
	t.goOn(p, resume, nil) // V8 looks for breakpoints after it
}
