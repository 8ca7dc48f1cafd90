//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// machine is what the doctor sees: at first a sound one.
type machine struct {
	*testing.T
	env []string
	dir string
}

func (m *machine) set(name, value string) { m.env = append(m.env, name+"="+value) }

// script returns a home whose bin holds only a shell script.
func (m *machine) script(name, text string) string {
	// A fork that inherits the open file would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	home := m.TempDir()
	check(m.T, os.Mkdir(filepath.Join(home, "bin"), 0o755))
	check(m.T, os.WriteFile(filepath.Join(home, "bin", name), []byte("#!/bin/sh\n"+text+"\n"), 0o755))
	return home
}

// foreignHub stands for another build.
func (m *machine) foreignHub(answer string) *net.UnixListener {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(m.dir, "hub.sock")})
	check(m.T, err)
	m.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = bufio.NewReader(conn).ReadString('\n')
			fmt.Fprintln(conn, answer)
			conn.Close()
		}
	}()
	return listener
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	jdk := jvmtest.Default(t)
	for name, c := range map[string]struct {
		spoil  func(m *machine)
		status int
		want   []string
	}{
		"sound": {func(m *machine) { mcptest.Start(m.T, mcptest.Options{Env: m.env}) }, 0,
			[]string{"ok PATH finds this binary", "ok Hub dev, process", "from JAVA_HOME", "answered over JDWP", "ok Compiler"}},
		"nothing on PATH": {func(m *machine) { m.set("PATH", m.TempDir()) }, 0, []string{"warning PATH has no tandem", "ok Hub none is running"}},
		"another on PATH": {func(m *machine) { m.set("PATH", m.script("tandem", "echo tandem 0.1.0")+"/bin") }, 0,
			[]string{"warning PATH finds another binary first", "(0.1.0)"}},
		"Python without debugpy, and Node.js": {func(m *machine) {
			m.set("VIRTUAL_ENV", m.script("python", `printf '3.12.1\n/v/bin/python\n/v\nFalse\n'`))
			m.set("PATH", m.script("node", `printf '22.1.0\n/n/node\ntrue\n'`)+"/bin")
		}, 0, []string{"warning Python 3.12.1", "has no debugpy", "install debugpy", "ok Node.js 22.1.0"}},
		"open folder":      {func(m *machine) { check(m.T, os.Chmod(m.dir, 0o755)) }, 1, []string{"broken Runtime folder", "chmod 700"}},
		"folder in a file": {func(m *machine) { m.set("TANDEM_RUNTIME_DIR", os.DevNull+"/hub") }, 1, []string{"broken Runtime folder", "cannot be made"}},
		"stale socket": {func(m *machine) {
			listener := m.foreignHub("")
			listener.SetUnlinkOnClose(false)
			listener.Close()
		}, 0, []string{"warning Hub", "left its socket behind"}},
		"hub of another build": {func(m *machine) { m.foreignHub(`{"tandem":2,"build":"0.9\u001b","pid":7}` + "\n[]") }, 0,
			[]string{`warning Hub 0.9\u001b, process 7; this binary is dev`}},
		"hub without status": {func(m *machine) { m.foreignHub(`{"tandem":2,"build":"0.1","error":"unknown protocol"}`) }, 1,
			[]string{"broken Hub", "tandem 0.1 gives no status"}},
		"hub of another hello": {func(m *machine) { m.foreignHub(`{"tandem":99,"build":"9.0"}`) }, 1, []string{"broken Hub", "9.0 (hello version 99)"}},
		"not a hub":            {func(m *machine) { m.foreignHub("hello") }, 1, []string{"broken Hub something other than a hub", "remove hub.sock"}},
		"wrong JAVA_HOME": {func(m *machine) {
			m.set("JAVA_HOME", m.TempDir())
			m.set("PATH", filepath.Join(jdk.Home, "bin"))
		}, 0, []string{"warning JDK", "from PATH", "has no bin/java"}},
		"old JDK": {func(m *machine) {
			home := m.script("java", "exit 3")
			check(m.T, os.WriteFile(filepath.Join(home, "release"), []byte(`JAVA_VERSION="1.7.0_80"`), 0o644))
			m.set("JAVA_HOME", home)
		}, 1, []string{"broken JDK 7 at", "Install JDK 8 or later", "broken Debug agent java ended (exit status 3)"}},
		"bare runtime": {func(m *machine) {
			m.set("JAVA_HOME", m.script("java", fmt.Sprintf("exec %q -agentlib:absent -version", jdk.Tool("java"))))
		}, 1, []string{"broken Debug agent", "jdk.jdwp.agent", "warning Compiler there is no javac"}},
		"second agent": {func(m *machine) {
			m.set("JAVA_TOOL_OPTIONS", "-Dkey=hush -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0")
		}, 1, []string{"broken Debug agent", "Take the debug agent out of JAVA_TOOL_OPTIONS"}},
		"bad option": {func(m *machine) { m.set("JAVA_TOOL_OPTIONS", "-Xodd") }, 1, []string{"-Xodd", "Try it without JAVA_TOOL_OPTIONS"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := &machine{T: t, env: jvmtest.Hub(t)}
			_, m.dir, _ = strings.Cut(m.env[0], "=")
			m.set("JAVA_HOME", jdk.Home)
			m.set("PATH", filepath.Dir(jvmtest.Binary(t)))
			c.spoil(m)
			out, status := tandem(t, m.env, "doctor")
			contains(t, strings.Join(strings.Fields(out), " "), c.want...)
			if status != c.status || strings.Contains(out, "hush") {
				t.Errorf("exit status %d, want %d, and no option of the environment in:\n%s", status, c.status, out)
			}
		})
	}
}

func TestSetupPrintsOnlyTheConfiguration(t *testing.T) {
	tandemOf := func(path string) string {
		out, _ := tandem(t, append(jvmtest.Hub(t), "PATH="+path), "setup", "claude-code")
		config, err := mcptest.Parse(out)
		check(t, err)
		return config.Text("mcpServers.tandem.command")
	}
	binary, err := filepath.EvalSymlinks(jvmtest.Binary(t))
	linked := t.TempDir()
	check(t, err)
	check(t, os.Symlink(binary, filepath.Join(linked, "tandem")))
	other := (&machine{T: t}).script("tandem", "") + "/bin"
	if first, second := tandemOf(linked+":"+other), tandemOf(other+":"+linked); first != "tandem" || second != binary {
		t.Errorf("the command is %q when it is first on PATH, and %q when it is second", first, second)
	}
}
