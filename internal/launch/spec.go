// Package launch says what to run, and runs it under a supervisor.
package launch

import "time"

// Spec is what a client asked to debug. Relative paths start at Dir, but Dir, JDK and JavaExec at the client's directory.
type Spec struct {
	// Runtime names the back end. Empty, "auto" and "backend" leave it to be told from the rest.
	Runtime string

	// Attach, when set, names a running program; only SourcePaths applies beside it.
	Attach *Attach
	// Listen, when set, is where programs that others start connect to; only SourcePaths applies beside it.
	Listen *Listen

	// Replace, when set, is a running program to stop, run again under the debugger, and restore. It wins over
	// Attach, and only SourcePaths and Encoding apply beside it.
	Replace *Service

	// Command starts any number of programs, as a build tool or a script does.
	Command []string
	// Program is a source file to run.
	Program string
	// Module is a module to run, as by python -m.
	Module string
	// RuntimeExec is the interpreter of Program or Module, and RuntimeArgs are its own options.
	RuntimeExec string
	RuntimeArgs []string

	Jar       string
	MainClass string // "module/class" runs a named module
	Project   string // which of the workspace's projects MainClass is in
	// ClassPaths and ModulePaths may hold $Auto, $Runtime and $Test, and entries that start with ! to leave a path out.
	ClassPaths  []string
	ModulePaths []string
	SourcePaths []string
	Args        []string
	VMArgs      []string
	JDK         string // a JDK home
	JavaExec    string // the java program itself; wins over JDK
	Shorten     string // how a long class path is passed: none, jarmanifest, argfile, or auto, which empty means too
	Encoding    string // of the program's output; empty means UTF-8
	// Terminal, when set, is where the program runs. Its output is then not seen.
	Terminal Terminal

	Dir string            // empty means the client's directory
	Env map[string]string // added to the client's environment
	// Workspace is filled in by the session.
	Workspace string
}

// Listen is an address to listen on.
type Listen struct {
	Host string // empty means loopback
	Port int    // zero means any that is free
}

// Scope says from where the proxy of a dev server can be reached.
type Scope string

// The scopes. Empty is ScopeAuto.
const (
	ScopeAuto  Scope = "auto" // loopback, until a LAN address is asked for
	ScopeLocal Scope = "local"
	ScopeLAN   Scope = "lan"
)

// Attach names a running program by its address or by its process id, or with URL alone a dev server.
type Attach struct {
	Host    string
	Port    int
	PID     int
	URL     string        // with Port or PID, part of the address of the page that is meant, in a browser
	Timeout time.Duration // how long to keep trying; zero means the back end's default
	// Scope and LANAddress are for the proxy of a dev server.
	Scope      Scope
	LANAddress string
}

// Proxied reports whether it names a dev server.
func (a *Attach) Proxied() bool { return a != nil && a.URL != "" && a.Port == 0 && a.PID == 0 }
