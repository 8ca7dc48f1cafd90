package dap

import "fmt"

// These tables are the source of docs/attributes.md and of the schema in the extension's package.json.
// After a change, run go test ./dap -run Manual -update.

func attributeGroups() []attributeGroup {
	return []attributeGroup{
		{"Launch", []string{"launch"}, launchTable()},
		{"Attach", []string{"attach"}, attachTable()},
		{"Launch and attach", []string{"launch", "attach"}, sharedTable()},
	}
}

func launchTable() attributeTable {
	scalar := &attribute{Type: "string|number|boolean"}
	pathEntry := &attribute{AnyOf: []attribute{{Choices: []choice{
		{"$Auto", "The path of the main class's source set."},
		{"$Runtime", "The path of the main source set."},
		{"$Test", "The path of the test source set."},
	}}, {Type: "string"}}}
	const splitting = " A string is split at blanks outside quotes, with no shell."
	return attributeTable{
		{Name: "mainClass", Type: "string", More: "launching.md#a-main-class",
			Doc: "The class to run: its full name, `module/class`, or the path of its source file, such as `${file}`. " +
				"Unless you give `classPaths`, its project is built first with Maven, Gradle or `javac`."},
		{Name: "program", Type: "string", Sample: "${file}", More: "launching.md#one-source-file",
			Doc: "One source file to run without a build tool: Java, Python, JavaScript or TypeScript."},
		{Name: "module", Type: "string", Sample: "pytest", More: "python.md", Doc: "A Python module to run, as `python -m` does."},
		{Name: "runtimeExecutable", Type: "string",
			Doc: "The `python` or `node` that runs `program` or `module`. The default is the project's virtual environment, then `PATH`."},
		{Name: "runtimeArgs", Type: "array|string", Items: scalar, Doc: "Options for that interpreter." + splitting},
		{Name: "jar", Type: "string", Doc: "An executable jar to run."},
		{Name: "command", Type: "array|string", Items: scalar, More: "launching.md#a-command",
			Doc: "A command such as `mvn test`, `pytest` or `npm test`. Each process of the runtime that runs your code is debugged." + splitting},
		{Name: "args", Type: "array|string", Items: scalar, Doc: "The program's arguments." + splitting},
		{Name: "vmArgs", Type: "array|string", Items: scalar, Doc: "Options for the JVM. They cannot go with `command`." + splitting},
		{Name: "classPaths", Type: "array", Items: pathEntry, More: "launching.md#a-main-class",
			Doc: "Folders and jars of the class path. Left out, or with `$Auto`, they come from the build. " +
				"`lib/*` is the jars in `lib`, and `!path` leaves one out."},
		{Name: "modulePaths", Type: "array", Items: pathEntry, Doc: "Folders and jars of the module path, written as for `classPaths`."},
		{Name: "projectName", Type: "string", Doc: "An artifact id or a folder's name. It chooses the project when several have `mainClass`."},
		{Name: "shortenCommandLine", Type: "string", Default: "auto", Doc: "How a long class path is passed.", Choices: []choice{
			{"auto", "In a file, when it is too long for a command line."},
			{"argfile", "In an argument file (JDK 9 and later)."},
			{"jarmanifest", "In the manifest of a jar."},
			{"none", "On the command line."},
		}},
		{Name: "env", Type: "object", Values: scalar, Doc: "Variables to add to the editor's environment."},
		{Name: "envFile", Type: "string|array", Items: &attribute{Type: "string"}, Sample: "${workspaceFolder}/.env", More: "launching.md#env-files",
			Doc: "A file of `NAME=value` lines, or several. A later file wins over an earlier one, and all win over `env`."},
		{Name: "javaExec", Type: "string", Doc: "The `java` program to use."},
		{Name: "jdkPath", Type: "string", Doc: "A JDK's home. The default is `JAVA_HOME`, then `PATH`, then the usual install folders."},
		{Name: "console", Type: "string", Default: "internalConsole", More: "launching.md#output-and-terminals",
			Doc: "Where the program runs.", Choices: []choice{
				{"internalConsole", "The debug console. The program cannot read input."},
				{"integratedTerminal", "A terminal of the editor. Agents do not see the output."},
				{"externalTerminal", "A terminal of the system. Agents do not see the output."},
			}},
		{Name: "encoding", Type: "string", Sample: "UTF-8",
			Doc: "What the output is decoded as, such as `GBK`. Except for a `command`, it is also the JVM's `file.encoding`. " +
				"Without it the output is read as UTF-8, and `file.encoding` is left alone."},
		{Name: "stopOnEntry", Type: "boolean", Default: false, Doc: "Stops at the start of `main`, or at the first line of a script."},
		{Name: "noDebug", Type: "boolean", Default: false, Doc: "Sets none of this editor's breakpoints or captures. Agents can still join."},
	}
}

func attachTable() attributeTable {
	return attributeTable{
		{Name: "port", Type: "integer|string", Sample: 5005, More: "remote.md",
			Doc: "The port of the JVM's debug agent, of debugpy, or of the inspector of Node.js or Chromium. Give exactly one of `port`, `processId`, `listen` and `session`, or `url` alone."},
		{Name: "hostName", Type: "string", Default: "127.0.0.1", Doc: "The host of that port."},
		{Name: "url", Type: "string", Sample: "http://localhost:5173", More: "web-pages.md",
			Doc: "A running dev server, whose pages get capture points through a proxy. With a browser's `port`, part of the address of the page to debug."},
		{Name: "reproductionScope", Type: "string", Default: "auto", Doc: "From where that proxy can be reached.", Choices: []choice{
			{"auto", "From this machine, until an agent asks for a LAN address."},
			{"local", "From this machine only."},
			{"lan", "Also from one LAN address, for a phone."},
		}},
		{Name: "lanAddress", Type: "string", Doc: "That address, when this machine has several."},
		{Name: "processId", Type: "integer|string", Sample: "${command:pickProcess}",
			Doc: "A local process that was started with a debug agent. In VS Code, `${command:pickProcess}` shows a list."},
		{Name: "session", Type: "string", Sample: "auto", More: "sharing.md#joining",
			Doc: "Joins a session by its id, or with `auto` the one that runs in the workspace."},
		{Name: "listen", Type: "integer|string|boolean", Sample: 5005, More: "launching.md#listening",
			Doc: "Waits for JVMs that connect to a port, to `host:port`, or with `true` to any free port."},
		{Name: "timeout", Type: "integer|string", Default: 3000, Doc: "How many milliseconds to keep trying to connect."},
	}
}

func sharedTable() attributeTable {
	return append(attributeTable{
		{Name: "runtime", Type: "string", Default: "auto", Doc: "What kind of program it is.", Choices: []choice{
			{"auto", "Told from `program`, the files of `captures`, `command`, or the local process that is attached to. Otherwise a JVM."},
			{"backend", "The same."},
			{"jvm", "Java, Kotlin or another language of the JVM."},
			{"python", "Python, through debugpy."},
			{"node", "Node.js, or a page in Chromium."},
			{"frontend", "Web pages in any browser, through a proxy of the dev server in `url`."},
		}},
		{Name: "cwd", Type: "string", Sample: "${workspaceFolder}",
			Doc: "The program's folder, where relative paths start. The default is the adapter's, which in VS Code is the workspace folder."},
		{Name: "sourcePaths", Type: "array", Items: &attribute{Type: "string"}, More: "sources.md",
			Doc: "Source roots, which are searched before the workspace, and source archives. A join uses the session's."},
		{Name: "workspace", Type: "string",
			Doc: "The folder whose agents and editors share the session, in place of `--workspace`. " +
				"A relative one starts at the adapter's folder. The default is the git root, else that folder."},
		{Name: "suspend", Type: "string", Default: "thread", Doc: "What this editor's stops hold.", Choices: []choice{
			{"thread", "The thread that stopped."},
			{"all", "All threads."},
		}},
		{Name: "agentAccess", Type: "string", Default: "full", More: "sharing.md#who-may-do-what",
			Doc: "What agents may do in the session.", Choices: []choice{
				{"full", "Set breakpoints, step and evaluate."},
				{"observe", "Read, and set capture points that run no code in the program."},
				{"off", "Nothing."},
			}},
		{Name: "captures", Type: "array", Items: captureEntry(),
			Doc: "Capture points that need no mark in the editor. Each records values and lets the thread go on."},
		{Name: "stepFilters", Type: "object", Members: stepFilterTable(), Sample: map[string]any{"skipClasses": []string{"$JDK"}},
			Doc: "What this editor's steps pass through, also in a session that it joins."},
		engineAttribute("How this editor's breakpoints are carried out, and by default all those of a run that it starts. " +
			"The default is `auto` in a launched program, and `stop` in an attached one."),
	}, guardTable("this editor's logpoints and `captures`")...)
}

func captureEntry() *attribute {
	return &attribute{
		Type: "object", Values: false,
		Snippets: []snippet{
			{"At a line", []byte(`{"file": "${1:Cart.java}", "line": "^${2:1}", "captures": ["${3:order.id}"]}`)},
			{"At a method's returns", []byte(`{"class": "${1:Order}", "method": "${2:total}", "at": "exit"}`)},
			{"At each write of a field", []byte(`{"class": "${1:Order}", "field": "${2:state}", "stack": 3}`)},
		},
		Members: append(attributeTable{
			{Name: "file", Type: "string", Doc: "The source file, by its name or path. Give `file` or `class`."},
			{Name: "class", Type: "string", More: "breakpoints.md#class-names", Doc: "The class, by its short or full name."},
			{Name: "line", Type: "integer", Minimum: 1, Doc: "The line, counted from 1."},
			{Name: "method", Type: "string", Doc: "The method, in place of `line`."},
			{Name: "at", Type: "string", Sample: "exit", Doc: "Where in the method to capture.", Choices: []choice{
				{"entry", "At its start."},
				{"exit", "At its returns. Captures `$return` unless you list `captures`."},
			}},
			{Name: "field", Type: "string", Doc: "Captures at each write of this field of `class`: `$old` and `$new`, unless you list `captures`."},
			{Name: "captures", Type: "array", Items: &attribute{Type: "string"}, More: "expressions.md", Doc: "The expressions to record, such as `order.id`."},
			{Name: "condition", Type: "string", Doc: "Records a hit only when this expression is true."},
			{Name: "hitCondition", Type: "string", Doc: "Which passes to record, such as `5`, `>= 100` or `%10`."},
			{Name: "maxHits", Type: "integer", Minimum: 0, Doc: "Disarms the point after this many hits."},
			{Name: "stack", Type: "integer", Minimum: 0, Doc: "How many frames to record with each hit."},
			{Name: "maxRate", Type: "integer", Minimum: 0, Doc: "Records at most this many hits a second."},
			engineAttribute("How this point is carried out, in place of the configuration's `engine`."),
		}, guardTable("this point")...),
	}
}

func stepFilterTable() attributeTable {
	name := &attribute{Type: "string"}
	return attributeTable{
		{Name: "skipClasses", Type: "array", Items: name, Default: []string{"$JDK"}, More: "breakpoints.md#steps",
			Doc: "Class names with a star at one end, `$JDK` or `$Libraries`. They replace the default, so `[]` steps into the JDK."},
		{Name: "classNameFilters", Type: "array", Items: name, Doc: "The older name of `skipClasses`."},
		{Name: "allowClasses", Type: "array", Items: name, Doc: "Exceptions to `skipClasses`."},
		{Name: "skipSynthetics", Type: "boolean", Default: true, Doc: "Skips synthetic methods other than lambdas, proxies and their interceptors."},
		{Name: "skipStaticInitializers", Type: "boolean", Default: false, Doc: "Skips static initializers."},
		{Name: "skipConstructors", Type: "boolean", Default: false, Doc: "Skips constructors."},
	}
}

func engineAttribute(doc string) attribute {
	return attribute{Name: "engine", Type: "string", Doc: doc, More: "breakpoints.md#engines", Choices: []choice{
		{"auto", "A probe in the method where that can be done, and `stop` elsewhere."},
		{"inline", "As `auto`, with a warning where there can be no probe."},
		{"stop", "Holds the thread at each pass, and changes no code."},
	}}
}

func guardTable(what string) attributeTable {
	return attributeTable{
		{Name: "expiresSec", Type: "integer", Minimum: 0, Maximum: maxExpiresSec, More: "breakpoints.md#guards",
			Doc: fmt.Sprintf("Pauses %s after this many seconds. `0` is never. "+
				"The default is one hour in an attached program, and never in a launched one.", what)},
		{Name: "maxLoad", Type: "number", Above: 0, Maximum: 1,
			Doc: fmt.Sprintf("Pauses %s on taking more than this share of the threads' time over 10 s. `1` is no limit. "+
				"The default is `0.5` in an attached program, and no limit in a launched one.", what)},
	}
}
