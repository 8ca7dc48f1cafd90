package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
)

var (
	commandArg     = texts("command", `Launch argv that starts JVMs, such as ["mvn","test"]; no shell`)
	programArg     = text("program", "Launch this .java file")
	jarArg         = text("jar", "Launch this jar")
	mainClassArg   = text("mainClass", "Launch this class")
	classpathArg   = texts("classpath", "Folders and jars for mainClass; default: built by Maven or Gradle")
	jvmArgsArg     = texts("jvmArgs", "Options for java")
	programArgsArg = texts("args", "Arguments for the program")
	envArg         = textMap("env", "Added to the environment")
	jdkPathArg     = text("jdkPath", "JDK home")
	workingDirArg  = text("workingDir", "Base of relative paths too")
	sourcePathsArg = texts("sourcePaths", "Source roots outside the workspace")
	startHeldArg   = boolean("suspend", "Wait for the first breakpoint or resume").or(true)

	hostArg   = text("host", "Default: this machine")
	portArg   = integer("port", "The debug agent's port").within(1, 65535)
	pidArg    = integer("pid", "Or a local process").within(1, 1<<31-1)
	attachArg = object("attach", "Attach to a JVM that has a JDWP agent", takes(hostArg, portArg, pidArg))

	listenHostArg = text("host", "Default: loopback")
	listenPortArg = integer("port", "Default: any free one").within(0, 65535)
	listenArg     = object("listen", "Wait for JVMs that connect with server=n", takes(listenHostArg, listenPortArg))

	sessionArg     = text("session", `Join this session, or "auto"`).alias("sessionId")
	breakpointsArg = objects("breakpoints", "Armed before the program starts; each has the arguments of set_breakpoint or set_exception_breakpoint", breakpointParamsOf)

	launchParams = takes(commandArg, programArg, jarArg, mainClassArg, classpathArg, jvmArgsArg, programArgsArg, envArg, jdkPathArg)
)

func sessionTools() []tool {
	return []tool{
		{
			name: "start_session", effect: destroys, run: startSession,
			doc: "Launch a JVM (command, program, jar or mainClass), attach to one, listen, or join a session. Also takes the settings of configure.",
			params: slices.Concat(launchParams,
				takes(workingDirArg, sourcePathsArg, startHeldArg, attachArg, listenArg, sessionArg, breakpointsArg), each(settings, setting.undescribed)),
		},
		{
			name: "stop_session", effect: destroys, run: stopSession,
			doc: "Leave the session. If nobody else is in it, a launched program is ended, an attached one runs on, and the hits are gone.",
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
	for i, given := range breakpoints {
		if err := c.client.CheckBreakpoint(breakpointSpec(given)); err != nil {
			return reply{}, fmt.Errorf("breakpoints: item %d: %w", i, err)
		}
	}
	mode, err := c.enter(ctx)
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
		note = "no JVM is there yet; each that comes is armed before it runs"
	}
	if mode == "attach" && !status.Created {
		note = "this program was already being debugged, so you joined that session"
	}

	body := fields{{"status", "attached"}, {"mode", mode}, {"sessionId", status.ID}, {"state", status.State}}.withIf(status.Launched, "pid", status.PID)
	body = body.and(describeListening(status))
	if len(status.Targets) > 0 {
		body = body.with("loadedClasses", status.Targets[0].LoadedClasses).with("description", status.Targets[0].Description)
	}
	body = body.with("limits", wanted.Limits).withAny("note", sentences(note, c.unusedArguments(mode)))
	return reply{
		items: len(outcomes), rest: leftOut(len(outcomes), "breakpoints", "session_status lists those that were set"),
		show: func(v view) fields { return body.withAny("breakpoints", first(v, outcomes)) },
	}, nil
}

func describeListening(status session.Status) fields {
	return fields{}.withAny("address", status.Listening).withAny("jvmOption", status.Option)
}

// enter launches, attaches, listens or joins, and says which.
func (c *call) enter(ctx context.Context) (mode string, err error) {
	given := c.args
	spec := launch.Spec{Dir: workingDirArg.in(given), SourcePaths: sourcePathsArg.in(given)}
	launches := given.has(commandArg) || given.has(programArg) || given.has(jarArg) || given.has(mainClassArg)
	ways := []bool{launches, given.has(attachArg), given.has(listenArg), given.has(sessionArg)}
	switch {
	case len(slices.DeleteFunc(ways, func(chosen bool) bool { return !chosen })) != 1:
		return "", errors.New("give exactly one of: jar, mainClass, program, command, attach, listen, session")
	case launches:
		mode = "launch"
		spec.Command, spec.Program = commandArg.in(given), programArg.in(given)
		spec.Jar, spec.MainClass, spec.ClassPaths = jarArg.in(given), mainClassArg.in(given), classpathArg.in(given)
		spec.VMArgs, spec.Args, spec.Env, spec.JDK = jvmArgsArg.in(given), programArgsArg.in(given), envArg.in(given), jdkPathArg.in(given)
	case given.has(listenArg):
		mode = "listen"
		listen := listenArg.in(given)
		spec.Listen = &launch.Listen{Host: listenHostArg.in(listen), Port: listenPortArg.in(listen)}
	case given.has(attachArg):
		mode = "attach"
		attach := attachArg.in(given)
		if attach.has(portArg) == attach.has(pidArg) {
			return "", errors.New("attach needs either port or pid; list_debuggable_jvms shows both")
		}
		spec.Attach = &launch.Attach{Host: hostArg.in(attach), Port: portArg.in(attach), PID: pidArg.in(attach)}
	default:
		c.member, err = c.client.Join(sessionArg.in(given), "")
		return "join", err
	}
	c.member, err = c.client.Start(ctx, spec, session.StartOptions{})
	return mode, err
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

func (c *call) unusedArguments(mode string) string {
	var useless params
	switch mode {
	case "attach", "listen":
		useless = launchParams
	case "join":
		useless = slices.Concat(launchParams, takes(workingDirArg, sourcePathsArg))
	}
	var names []string
	for _, p := range useless {
		if c.args.has(p) {
			names = append(names, p.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "not used, since nothing was launched: " + strings.Join(names, ", ")
}

func stopSession(_ context.Context, c *call) (reply, error) {
	if c.member = c.client.Current(); c.member == nil {
		return reply{}, fmt.Errorf("%w; there is no session to stop", session.ErrNoSession)
	}
	c.client.Leave()
	return plain(fields{{"status", "stopped"}}), nil
}
