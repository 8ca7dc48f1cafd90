package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

var (
	// The session refuses an unknown runtime, with a code that an investigation passes on.
	runtimeArg = text("runtime", "").describedAs("Default: from the files or command",
		typed("string").with("enum", []string{"auto", "backend", "jvm", "python", "node", "frontend"}), nil)

	commandArg     = texts("command", `Launch argv, such as ["mvn","test"] or ["pytest"]; no shell`)
	programArg     = text("program", "Launch this source file")
	jarArg         = text("jar", "Launch this jar")
	mainClassArg   = text("mainClass", "Launch this class")
	classpathArg   = texts("classpath", "For mainClass; default: built by Maven or Gradle")
	jvmArgsArg     = texts("jvmArgs", "Options for java")
	programArgsArg = texts("args", "For the program")
	envArg         = textMap("env", "Added to the environment")
	jdkPathArg     = text("jdkPath", "JDK home")
	workingDirArg  = text("workingDir", "Base of relative paths too")
	sourcePathsArg = texts("sourcePaths", "Source roots outside the workspace")
	startHeldArg   = boolean("suspend", "Wait for a breakpoint or resume").or(true)

	hostArg   = text("host", "Default: this machine")
	portArg   = integer("port", "The debug agent's port").within(1, 65535)
	pidArg    = integer("pid", "Or a local process").within(1, 1<<31-1)
	pageArg   = text("url", "A dev server; with port, a browser's page")
	attachArg = object("attach", "To JDWP, debugpy or an inspector", takes(hostArg, portArg, pidArg, pageArg))

	listenHostArg = text("host", "Default: loopback")
	listenPortArg = integer("port", "Default: any free one").within(0, 65535)
	listenArg     = object("listen", "Wait for JVMs that connect with server=n", takes(listenHostArg, listenPortArg))

	launchIDArg    = text("launchId", "A name in .vscode/launch.json")
	sessionArg     = text("session", `Join this session, or "auto"`).alias("sessionId")
	breakpointsArg = objects("breakpoints", "Armed before it starts; each as for set_(exception_)breakpoint", breakpointParamsOf)

	launchParams = takes(commandArg, programArg, jarArg, mainClassArg, classpathArg, jvmArgsArg, programArgsArg, envArg, jdkPathArg)
	placeParams  = takes(runtimeArg, workingDirArg, sourcePathsArg)
	// wayParams are all that wayIn reads.
	wayParams = slices.Concat(launchParams, placeParams, takes(attachArg, listenArg, launchIDArg, sessionArg))
)

func sessionTools() []tool {
	return []tool{
		{
			name: "start_session", effect: destroys, run: startSession,
			doc:    "Launch (command, program, jar, mainClass or launchId), attach, listen, or join a session. Also takes configure's settings.",
			params: slices.Concat(wayParams, takes(startHeldArg, breakpointsArg), each(settings, setting.undescribed)),
		},
		{
			name: "stop_session", effect: destroys, run: stopSession,
			doc: "Leave the session. If you are the last, a launched program ends, an attached one runs on, and the hits go.",
		},
	}
}

// startSession checks all that it can before a process is started.
func startSession(ctx context.Context, c *call) (reply, error) {
	wanted := c.client.Settings()
	c.applySettings(&wanted)
	if err := wanted.Validate(); err != nil {
		return reply{}, err
	}
	breakpoints := breakpointsArg.in(c.args)
	way, err := c.wayIn(c.args)
	if err == nil && way.join == "" {
		if way.spec.Runtime, err = c.checkInRuntime(ctx, way.spec, each(breakpoints, breakpointSpec)); err != nil {
			return reply{}, err
		}
	}
	if err == nil {
		err = c.enter(ctx, way)
	}
	if err != nil {
		if c.client.Current() == nil { // otherwise the error says to leave that session first
			err = fmt.Errorf("failed to start target/attach: %w", err)
		}
		return reply{}, err
	}
	// Only now, since leaving a session that was joined implicitly resets the settings.
	if wanted, err = c.client.Configure(c.applySettings); err != nil {
		return reply{}, err
	}

	status := c.member.Status(ctx)
	outcomes, whyWait := c.setInitialBreakpoints(breakpoints)
	note := ""
	if whyWait == "" || !startHeldArg.in(c.args) {
		c.member.Go()
		if status.Created && status.State == session.Waiting {
			status.State, note = session.InProgress, "the program has been started"
		}
	} else if status.Created && status.State == session.Waiting {
		note = whyWait + ", so the program waits; set_breakpoint or resume starts it"
	}
	if len(status.Targets) == 0 && status.State == session.InProgress {
		note = "no process to debug is there yet; each that comes is armed before it runs"
	}
	if way.mode == "attach" && !status.Created {
		note = "this program was already being debugged, so you joined that session"
	}

	body := fields{{"status", "attached"}, {"mode", way.mode}, {"sessionId", status.ID}, {"runtime", status.Runtime}, {"state", status.State}}.
		withIf(status.Launched, "pid", status.PID)
	body = body.and(describeListening(status))
	if len(status.Targets) > 0 {
		body = body.with("loadedClasses", status.Targets[0].LoadedClasses).with("description", status.Targets[0].Description)
	}
	body = body.with("limits", wanted.Limits).withAny("note", sentences(note, way.note))
	return reply{
		items: len(outcomes), rest: leftOut(len(outcomes), "breakpoints", "session_status lists those that were set"),
		show: func(v view) fields { return body.withAny("breakpoints", first(v, outcomes)) },
	}, nil
}

func describeListening(status session.Status) fields {
	return fields{}.withAny("address", status.Listening).withAny("jvmOption", status.Option).and(describeReach(status.Reach))
}

func describeReach(reach *target.Reach) fields {
	if reach == nil {
		return nil
	}
	return fields{{"openUrl", reach.Local}}.withAny("lanUrl", reach.LAN).with("pages", reach.Open)
}

// way is how an agent gets into a session.
type way struct {
	mode string // launch, attach, listen or join
	spec launch.Spec
	join string // a session's id, in place of spec
	note string // what was asked for and is not done; the agent must be told
}

// checkInRuntime returns the name of the runtime, in whose language the breakpoints must be.
func (c *call) checkInRuntime(ctx context.Context, spec launch.Spec, breakpoints []session.BreakpointSpec) (string, error) {
	runtime, err := c.client.RuntimeOf(ctx, spec, each(breakpoints, func(b session.BreakpointSpec) string { return b.Place.File })...)
	if err != nil {
		return "", err
	}
	for i, b := range breakpoints {
		if err := c.client.CheckBreakpoint(b, runtime); err != nil {
			return "", fmt.Errorf("breakpoints: item %d: %w", i, err)
		}
	}
	return runtime.Name, nil
}

func (c *call) enter(ctx context.Context, w way) (err error) {
	if w.join != "" {
		c.member, err = c.client.Join(w.join, "")
	} else {
		c.member, err = c.client.Start(ctx, w.spec, session.StartOptions{})
	}
	return err
}

// wayIn reads the arguments that wayParams lists. It starts nothing.
func (c *call) wayIn(given args) (way, error) {
	spec := launch.Spec{Runtime: runtimeArg.in(given), Dir: workingDirArg.in(given), SourcePaths: sourcePathsArg.in(given)}
	launches := given.has(commandArg) || given.has(programArg) || given.has(jarArg) || given.has(mainClassArg)
	ways := []bool{launches, given.has(attachArg), given.has(listenArg), given.has(sessionArg), given.has(launchIDArg)}
	switch {
	case len(slices.DeleteFunc(ways, func(chosen bool) bool { return !chosen })) != 1:
		return way{}, errors.New("give exactly one of: jar, mainClass, program, command, attach, listen, session, launchId")
	case launches:
		spec.Command, spec.Program = commandArg.in(given), programArg.in(given)
		spec.Jar, spec.MainClass, spec.ClassPaths = jarArg.in(given), mainClassArg.in(given), classpathArg.in(given)
		spec.VMArgs, spec.Args, spec.Env, spec.JDK = jvmArgsArg.in(given), programArgsArg.in(given), envArg.in(given), jdkPathArg.in(given)
		return way{mode: "launch", spec: spec}, nil
	case given.has(listenArg):
		listen := listenArg.in(given)
		spec.Listen = &launch.Listen{Host: listenHostArg.in(listen), Port: listenPortArg.in(listen)}
		return way{mode: "listen", spec: spec, note: notLaunched(given, launchParams)}, nil
	case given.has(attachArg):
		attach := attachArg.in(given)
		if attach.has(portArg) == attach.has(pidArg) && (attach.has(portArg) || !attach.has(pageArg)) {
			return way{}, errors.New("attach needs either port or pid, or a dev server's url; list_debuggable_jvms shows both")
		}
		spec.Attach = &launch.Attach{Host: hostArg.in(attach), Port: portArg.in(attach), PID: pidArg.in(attach), URL: pageArg.in(attach)}
		return way{mode: "attach", spec: spec, note: notLaunched(given, launchParams)}, nil
	case given.has(sessionArg):
		return way{mode: "join", join: sessionArg.in(given), note: notLaunched(given, launchParams, placeParams)}, nil
	}
	return c.configuredWay(given)
}

func (c *call) configuredWay(given args) (way, error) {
	if extra := namesGiven(given, launchParams, placeParams); extra != "" {
		return way{}, fmt.Errorf("launchId runs a configuration as it is written, so it cannot go with %s", extra)
	}
	identity := c.client.Identity()
	found, err := launch.FindConfiguration(identity.Workspace, launchIDArg.in(given), identity.Host.Getenv)
	w := way{mode: "launch", spec: found.Spec, join: found.Session, note: sentences(found.Notes...)}
	switch {
	case w.join != "":
		w.mode = "join"
	case w.spec.Attach != nil:
		w.mode = "attach"
	case w.spec.Listen != nil:
		w.mode = "listen"
	}
	return w, err
}

// setInitialBreakpoints also says why the program should go on waiting, if it should.
func (c *call) setInitialBreakpoints(breakpoints []args) (outcomes []fields, whyWait string) {
	if len(breakpoints) == 0 {
		return nil, "no breakpoint is set"
	}
	for i, given := range breakpoints {
		b, err := c.member.SetBreakpoint(breakpointSpec(given))
		if err != nil {
			const someCandidates = 10
			outcomes = append(outcomes, fields{{"status", "refused"}}.and(failure(err).show(view{items: someCandidates})))
			whyWait = fmt.Sprintf("breakpoints[%d] was refused", i)
			continue
		}
		outcomes = append(outcomes, describeArmed(b))
		if holdArg.in(given) && whyWait == "" {
			whyWait = string(b.ID) + " has hold"
		}
	}
	return outcomes, whyWait
}

func notLaunched(given args, useless ...params) string {
	if names := namesGiven(given, useless...); names != "" {
		return "not used, since nothing was launched: " + names
	}
	return ""
}

func namesGiven(given args, among ...params) string {
	var names []string
	for _, p := range slices.Concat(among...) {
		if given.has(p) {
			names = append(names, p.name)
		}
	}
	return strings.Join(names, ", ")
}

func stopSession(_ context.Context, c *call) (reply, error) {
	if c.member = c.client.Current(); c.member == nil {
		return reply{}, fmt.Errorf("%w; there is no session to stop", session.ErrNoSession)
	}
	c.client.Leave()
	return plain(fields{{"status", "stopped"}}), nil
}
