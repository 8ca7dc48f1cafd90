//go:build all && unix

package web

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

type (
	args  = mcptest.Args
	want  = mcptest.Want
	reply = mcptest.Reply
)

const (
	shopFile     = "src/Shop.tsx"
	pricingFile  = "src/pricing.ts"
	checkoutFile = "src/checkout.ts"
)

// scene is a copy of testdata/web with its dev server, a hub and an agent.
type scene struct {
	t         *testing.T
	workspace string
	devServer string
	hub       []string
	agent     *mcptest.Client
	// files is what the project must hold: only the test's own edits change it.
	files map[string]string
}

func fixture() string { return filepath.Join(jvmtest.Root(), "testdata", "web") }

// packages lists what `npm ci` has installed for the shop.
func packages(t *testing.T) []string {
	t.Helper()
	installed, _ := filepath.Glob(filepath.Join(fixture(), "node_modules", "[^.]*"))
	if len(installed) == 0 {
		jvmtest.Missing(t, "the packages of testdata/web: make testdata/web/node_modules")
	}
	return installed
}

func newScene(t *testing.T) *scene {
	node, installed := jstest.Node(t), packages(t)
	s := &scene{t: t, hub: jvmtest.Hub(t)}
	var err error
	s.workspace, err = filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for name := range fingerprints(t, fixture()) {
		text, err := os.ReadFile(filepath.Join(fixture(), name))
		check(t, err)
		check(t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
		check(t, os.WriteFile(s.path(name), text, 0o644))
	}
	s.files = fingerprints(t, s.workspace)
	// A folder of links, and not one link, since Vite keeps its cache there.
	check(t, os.Mkdir(s.path("node_modules"), 0o755))
	for _, folder := range installed {
		check(t, os.Symlink(folder, filepath.Join(s.path("node_modules"), filepath.Base(folder))))
	}
	vite := jstest.Start(t, s.workspace, "env", "NO_COLOR=1", node, "node_modules/vite/bin/vite.js",
		"--host", "127.0.0.1", "--port", strconv.Itoa(jvmtest.FreePort(t)))
	s.agent = mcptest.Start(t, mcptest.Options{Env: s.hub, Dir: s.workspace, Name: "bot"})
	s.devServer = vite.Await(`http://127\.0\.0\.1:\d+`)[0]
	return s
}

// fingerprints has the content and the time of each of a project's files, so that one which was put back shows too.
func fingerprints(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "node_modules" || name == ".tandem" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		files[name] = fmt.Sprintf("%x %s %s", sha256.Sum256(text), info.Mode(), info.ModTime())
		return err
	}))
	return files
}

func (s *scene) expectFilesUnchanged() {
	s.t.Helper()
	if diff := cmp.Diff(s.files, fingerprints(s.t, s.workspace)); diff != "" {
		s.t.Errorf("the project's files have changed:\n%s", diff)
	}
}

// edit is the person's own change of a file, in pairs of old and new text.
func (s *scene) edit(file string, pairs ...string) {
	s.t.Helper()
	s.expectFilesUnchanged()
	text, err := os.ReadFile(s.path(file))
	check(s.t, err)
	// In one step, or Vite may read half of it.
	next := filepath.Join(s.path("node_modules"), ".edited")
	check(s.t, os.WriteFile(next, []byte(strings.NewReplacer(pairs...).Replace(string(text))), 0o644))
	check(s.t, os.Rename(next, s.path(file)))
	s.files = fingerprints(s.t, s.workspace)
}

func (s *scene) path(file string) string { return filepath.Join(s.workspace, file) }

func (s *scene) line(file, marker string) int {
	s.t.Helper()
	return jstest.Line(s.t, s.path(file), marker)
}

func (s *scene) target(file, first, last string) args {
	s.t.Helper()
	return args{"path": file, "startLine": s.line(file, first), "endLine": s.line(file, last)}
}

func (s *scene) startEditor() *daptest.Editor {
	return daptest.Start(s.t, daptest.Options{Env: s.hub, Dir: s.workspace})
}

// command returns what a command of tandem prints.
func (s *scene) command(arguments ...string) string {
	s.t.Helper()
	cmd := exec.Command(jvmtest.Binary(s.t), arguments...)
	cmd.Dir, cmd.Env = s.workspace, append(os.Environ(), s.hub...)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("tandem %s: %v\n%s", arguments, err, printed)
	}
	return string(printed)
}

func (s *scene) expect(tool string, given args, wanted want) reply {
	s.t.Helper()
	return s.agent.Must(s.t, tool, given).Expect(s.t, wanted)
}

// until repeats a call until the answer has the values wanted. A page reports in its own time, and no tool waits for a heartbeat.
func (s *scene) until(tool string, given args, wanted want) reply {
	s.t.Helper()
	for limit := time.Now().Add(jvmtest.Patience / 2); time.Now().Before(limit); time.Sleep(50 * time.Millisecond) {
		answer, differs := s.agent.Must(s.t, tool, given), false
		for path, value := range wanted {
			differs = differs || answer.Get(path).String() != reply{Value: value}.String()
		}
		if !differs {
			return answer
		}
	}
	return s.expect(tool, given, wanted)
}

func (s *scene) capture(file, marker string, captures ...string) (id string) {
	s.t.Helper()
	return s.expect("set_breakpoint", args{"file": file, "line": s.line(file, marker), "captures": captures, "stack": 2}, nil).Text("breakpointId")
}

// expectHits waits for a breakpoint's hits and compares them all, each as its values with spaces between.
func (s *scene) expectHits(id string, wanted ...string) []reply {
	s.t.Helper()
	hits := s.until("list_hits", args{"breakpoint_id": id}, want{fmt.Sprintf("hits.%d.breakpointId", len(wanted)-1): id}).List("hits")
	var got []string
	for _, hit := range hits {
		var values []string
		for _, result := range hit.List("captures") {
			if result.Has("value.value") {
				values = append(values, result.Text("value.value"))
			} else {
				values = append(values, "<"+result.Text("status")+">")
			}
		}
		got = append(got, strings.Join(values, " "))
	}
	if !slices.Equal(got, wanted) {
		s.t.Fatalf("captured %q, want %q, in %s", got, wanted, hits)
	}
	return hits
}

// expectListening compares all the addresses that the hub listens on with those of some URLs.
func (s *scene) expectListening(addresses ...string) {
	s.t.Helper()
	pid := jvmtest.HubPID(s.hub)
	sockets, err := (&process.Process{Pid: int32(pid)}).Connections()
	if err != nil || pid == 0 {
		s.t.Fatalf("reading the sockets of the hub, process %d: %v", pid, err)
	}
	got, wanted := map[string]bool{}, map[string]bool{}
	for _, socket := range sockets {
		if socket.Status == "LISTEN" && socket.Family != syscall.AF_UNIX {
			got[endpoint(socket.Laddr.IP, strconv.Itoa(int(socket.Laddr.Port)))] = true
		}
	}
	for _, address := range addresses {
		at := parsed(s.t, address)
		wanted[endpoint(at.Hostname(), at.Port())] = true
	}
	if !maps.Equal(got, wanted) {
		s.t.Errorf("the hub listens on %v, want %v", got, wanted)
	}
}

func endpoint(host, port string) string {
	if net.ParseIP(host).IsLoopback() {
		host = "localhost"
	}
	return net.JoinHostPort(host, port)
}

// withoutToken is the bare origin of an address.
func withoutToken(t *testing.T, address string) string {
	return "http://" + parsed(t, address).Host + "/"
}

func merged(all ...args) args {
	sum := args{}
	for _, one := range all {
		maps.Copy(sum, one)
	}
	return sum
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s:\n got %v\nwant %v", what, got, wanted)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
