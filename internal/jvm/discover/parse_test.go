package discover

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseAgent(t *testing.T) {
	for option, want := range map[string]agentOptions{
		"-agentlib:jdwp=server=y,address=5005":                {server: true, address: "5005", port: 5005},
		"-agentlib:jdwp=address=*:5005,server=y":              {server: true, address: "*:5005", host: "*", port: 5005},
		"-Xrunjdwp:server=n,address=[::1]:8000":               {address: "[::1]:8000", host: "::1", port: 8000},
		"-agentpath:/jdk/lib/libjdwp.so=address=::1:8000":     {address: "::1:8000", host: "::1", port: 8000},
		"-agentlib:jdwp=server=y,onuncaught=n":                {server: true},
		"-agentlib:jdwp=server=y,onthrow=Oops,launch=x":       {server: true, mayStartLate: true},
		"-agentlib:jdwp=transport=dt_shmem,address=javadebug": {sharedMemory: true, address: "javadebug"},
	} {
		if got, ok := parseAgent(option); !ok || got != want {
			t.Errorf("%s: got %+v, want %+v", option, got, want)
		}
	}
}

func TestParseCommand(t *testing.T) {
	dir := t.TempDir()
	// java takes a byte order mark for part of the first word, so only a comment right after it lets a JVM start.
	argfile := "\ufeff# -Dno\r\n-Da='x y' \"-Db=one\\\n   two\\\\\" -cp\nlib\ndemo.Main secret"
	if err := os.WriteFile(filepath.Join(dir, "args"), []byte(argfile), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]command{
		"java|-ea|-cp|lib|demo.Main|-Dsecret":        {options: []string{"-ea", "-cp"}, main: "demo.Main"},
		"/bin/java|-jar|my app.jar|secret":           {options: []string{"-jar"}, main: "my app.jar"},
		"java|--add-opens|a/b=c|-m|app/a.B|secret":   {options: []string{"--add-opens"}, main: "app/a.B"},
		"java|--module=app/a.B|secret":               {main: "app/a.B"},
		"java|@args|secret":                          {options: []string{"-Da=x y", `-Db=onetwo\`, "-cp"}, main: "demo.Main"},
		"java|@gone|secret":                          {},
		"java|--new-option|password=secret|app.Main": {options: []string{"--new-option"}, main: ""},
		"embedder|secret":                            {},
	} {
		if got := parseCommand(strings.Split(line, "|"), nil, dir); got.main != want.main || !slices.Equal(got.options, want.options) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestRecordAndCommandLine(t *testing.T) {
	const agent = "-agentlib:jdwp=server=y,address=5005"
	if got := findAgent(perfData{options: "-Dx=-ea " + agent}, command{options: []string{"-Dx=-ea " + agent}}); got != nil {
		t.Errorf("a property's value gave %+v", got)
	}
	cut := strings.Repeat("x", maxPerfString-len(agent)) + " " + agent[:len(agent)-1]
	if got := findAgent(perfData{options: cut}, command{options: []string{agent}}); got == nil || got.port != 5005 {
		t.Errorf("a cut record gave %+v", got)
	}
	if got := mainClass(perfData{command: "my app.jar secret"}, command{main: "my app.jar"}); got != "my app.jar" {
		t.Errorf("main = %q", got)
	}
	if got := mainClass(perfData{command: "demo.Main secret"}, command{main: "secret"}); got != "demo.Main" {
		t.Errorf("main = %q", got)
	}
}

func TestSourceFileIsNamedAndNotItsLauncher(t *testing.T) {
	for _, c := range []struct{ recorded, given, want string }{
		{"Main Tick.java secret", "Tick.java", "Tick.java"}, // JDK 11 to 21
		{"SourceLauncher my app/Tick.java secret", "my app/Tick.java", "my app/Tick.java"},
		{"SourceLauncher ./a-script secret", "", "./a-script"}, // with --source
	} {
		perf := perfData{command: "jdk.compiler/com.sun.tools.javac.launcher." + c.recorded}
		if got := mainClass(perf, command{main: c.given}); got != c.want {
			t.Errorf("%s: main = %q, want %q", c.recorded, got, c.want)
		}
	}
}

func TestOneListenerIsNoProofBesideAStrayConnection(t *testing.T) {
	vm := &runningVM{pid: os.Getpid(), agent: &agentOptions{server: true, host: "*"}}
	socket := netip.MustParseAddrPort("[::]:8080")
	open := sockets{listening: []netip.AddrPort{socket}, connected: []uint16{8080}}
	if port, ok := vm.deducePort(open); port != 8080 || !ok || vm.hostOf(socket) != "127.0.0.1" {
		t.Errorf("got %s, %d, %v", vm.hostOf(socket), port, ok)
	}
	open.connected = append(open.connected, 40000)
	if port, ok := vm.deducePort(open); ok {
		t.Errorf("took %d for the agent's port", port)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("\xca\xfe\xc0\xc0\x01" + strings.Repeat("\x00", 19) + "\x20\x00\x00\x00\x01\x00\x00\x00\x18\x00\x00\x00" + strings.Repeat("\x14", 20))
	f.Add("-Da=\"b\\\n c\" # d\n'e\\")
	f.Fuzz(func(t *testing.T, text string) {
		if perf := parsePerfData([]byte(text)); !strings.Contains(text, perf.command) {
			t.Errorf("invented the command %q", perf.command)
		}
		splitWords(text, true)
		splitWords(text, false)
	})
}
