// Package launch says what to run, and runs it under a supervisor.
package launch

import "time"

// Spec is what a client asked to debug. Relative paths start at Dir, but Dir, JDK and JavaExec at the client's directory.
type Spec struct {
	// Attach, when set, names a running program; only SourcePaths applies beside it.
	Attach *Attach

	Jar         string
	MainClass   string // "module/class" runs a named module
	ClassPaths  []string
	ModulePaths []string
	SourcePaths []string
	Args        []string
	VMArgs      []string
	JDK         string // a JDK home
	JavaExec    string // the java program itself; wins over JDK

	Dir string            // empty means the client's directory
	Env map[string]string // added to the client's environment
}

// Attach names a running program by its address, or by its process id.
type Attach struct {
	Host    string
	Port    int
	PID     int
	Timeout time.Duration // how long to keep trying; zero means the back end's default
}
