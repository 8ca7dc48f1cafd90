package e2e

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// shopProject is a workspace into which a test lays out the sources and classes of one small program.
type shopProject struct {
	*testing.T
	dir     string
	hub     []string
	fixture jvmtest.Fixture
}

func newShopProject(t *testing.T, jdk jvmtest.JDK) shopProject {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	p := shopProject{t, dir, jvmtest.Hub(t), jvmtest.Compile(t, jdk, "sources")}
	p.must(err)
	return p
}

func (p shopProject) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p shopProject) path(relative string) string { return filepath.Join(p.dir, relative) }

// module lays the program out as Maven does, and returns its classes.
func (p shopProject) module(name string) string {
	p.must(os.CopyFS(p.path(name+"/src/main/java"), os.DirFS(p.fixture.Sources)))
	p.must(os.CopyFS(p.path(name+"/target/classes"), os.DirFS(p.fixture.Classes)))
	return p.path(name + "/target/classes")
}

func (p shopProject) shift(file string) {
	text, err := os.ReadFile(p.path(file))
	p.must(err)
	p.must(os.WriteFile(p.path(file), append([]byte("// one\n// two\n// three\n// four\n// five\n"), text...), 0o600))
}

func (p shopProject) jar(path, folder string) string {
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.Create(path)
	p.must(err)
	defer file.Close()
	archive := zip.NewWriter(file)
	p.must(archive.AddFS(os.DirFS(folder)))
	p.must(archive.Close())
	return path
}

func (p shopProject) agent(classes string, sourcePaths ...string) *mcptest.Client {
	a := mcptest.Start(p, mcptest.Options{Dir: p.dir, Env: p.hub})
	a.Must(p, "start_session", mcptest.Args{
		"command":     slices.Concat([]string{p.fixture.JDK.Tool("java")}, jvmtest.QuickStart(), []string{"-cp", classes, "shop.Till"}),
		"sourcePaths": append([]string{}, sourcePaths...),
	})
	return a
}

func (p shopProject) editor(dir, classes string) *daptest.Editor {
	e := daptest.Start(p, daptest.Options{Dir: dir})
	attributes := daptest.LaunchAttributes(p.fixture, "shop.Till")
	attributes["classPaths"], attributes["sourcePaths"] = []string{classes}, []string{}
	e.Launch(attributes)
	return e
}

func (p shopProject) at(file, marker string) mcptest.Args {
	return mcptest.Args{"file": file, "line": p.fixture.Line(p, marker), "hold": true}
}

// framesAt stops the agent's program in a class, and returns the stack.
func (p shopProject) framesAt(a *mcptest.Client, class, marker string) mcptest.Reply {
	a.Must(p, "set_breakpoint", mcptest.Args{"class": class, "line": p.fixture.Line(p, marker), "mode": "B"})
	a.Must(p, "resume", nil)
	return a.Must(p, "get_frames", nil)
}

func (p shopProject) contains(text, part string) {
	p.Helper()
	if !strings.Contains(text, part) {
		p.Errorf("want %q in %q", part, text)
	}
}

func TestOneNameInTwoModulesOpensTheFileThatRuns(t *testing.T) {
	p := newShopProject(t, jvmtest.Default(t))
	p.module("first")
	a := p.agent(p.module("second"))
	idle := a.Must(t, "set_breakpoint", p.at("first/src/main/java/shop/Till.java", "taxes"))
	p.contains(idle.Text("note"), p.path("second/src/main/java/shop/Till.java"))
	p.framesAt(a, "shop.Price", "late-in-method").Expect(t, mcptest.Want{
		"frames.0.path": filepath.FromSlash("second/src/main/java/shop/Price.java"), "frames.0.sourceNote": nil,
		"frames.1.path": filepath.FromSlash("second/src/main/java/shop/Till.java"),
	})
	if hits := a.Must(t, "list_hits", mcptest.Args{"breakpoint_id": idle.Text("breakpointId")}).List("hits"); len(hits) > 0 {
		t.Errorf("the module that does not run has hits: %v", hits)
	}
}

func TestTwoModulesThatTheClassPathDoesNotTellApart(t *testing.T) {
	p := newShopProject(t, jvmtest.Default(t))
	p.module("first")
	p.module("second")
	p.shift("first/src/main/java/shop/Price.java")
	a := p.agent(p.fixture.Classes)
	p.contains(a.Must(t, "set_breakpoint", p.at("first/src/main/java/shop/Till.java", "taxes")).Text("note"), "may come from")
	frames := p.framesAt(a, "shop.Price", "late-in-method")
	frames.Expect(t, mcptest.Want{"frames.0.path": filepath.FromSlash("second/src/main/java/shop/Price.java"), "frames.0.staleSource": nil})
	p.contains(frames.Text("frames.1.sourceNote"), "may come from")
}

func TestShiftedSourceIsFlagged(t *testing.T) {
	p := newShopProject(t, jvmtest.Default(t))
	const file = "app/src/main/java/shop/Price.java"
	classes := p.module("app")
	p.shift(file)

	a := p.agent(classes)
	pending := a.Must(t, "set_breakpoint", p.at(file, "late-in-method")).Expect(t, mcptest.Want{"staleSource": true})
	p.contains(pending.Text("note"), "Price.java does not match the class shop.Price")
	a.Must(t, "set_breakpoint", p.at("Till.java", "taxes")).Expect(t, mcptest.Want{"staleSource": nil})
	p.framesAt(a, "shop.Price", "late-in-method").Expect(t, mcptest.Want{"frames.0.staleSource": true, "frames.1.staleSource": nil})
	a.Must(t, "session_status", nil).Expect(t, mcptest.Want{"breakpoints.0.staleSource": true, "breakpoints.2.staleSource": true})

	e := p.editor(p.dir, classes)
	p.contains(e.SetBreakpoints(p.path(file), dap.SourceBreakpoint{Line: p.fixture.Line(t, "late-in-method")})[0].Message, "does not match")
	e.ConfigurationDone()
	frames := e.StackTrace(e.AwaitStop().ThreadId)
	p.contains(frames[0].Name, "out of date")
	if p.contains(frames[0].Source.Origin, "does not match"); frames[1].Source.Origin != "" {
		t.Errorf("the true source is doubted: %+v", frames[1].Source)
	}
}

func TestPathsComeBackThroughTheEditorsLink(t *testing.T) {
	p := newShopProject(t, jvmtest.Default(t))
	classes, link := p.module("app"), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(p.dir, link); err != nil {
		t.Skipf("cannot make a link: %v", err)
	}
	e := p.editor(p.dir, classes)
	folder := filepath.Join(link, "app/src/main/java/shop")
	e.SetBreakpoints(filepath.Join(folder, "Price.java"), dap.SourceBreakpoint{Line: p.fixture.Line(t, "late-in-method")})
	e.ConfigurationDone()
	frames := e.StackTrace(e.AwaitStop().ThreadId)
	for i, name := range []string{"Price.java", "Till.java"} {
		if got := frames[i].Source.Path; got != filepath.Join(folder, name) {
			t.Errorf("frame %d is in %s, want it under %s", i, got, folder)
		}
	}
}

func TestSourcesJar(t *testing.T) {
	for name, sources := range map[string]string{"beside": "1f/shop-1.0-sources.jar", "gradle": "2e/shop-1.0-sources.jar", "named": "other.zip"} {
		t.Run(name, func(t *testing.T) {
			p := newShopProject(t, jvmtest.Default(t))
			version := filepath.Join(t.TempDir(), "files-2.1/org.shop/shop/1.0")
			named := []string{p.jar(filepath.Join(version, sources), p.fixture.Sources)}
			if name != "named" {
				named = nil
			}
			a := p.agent(p.jar(filepath.Join(version, "1f/shop-1.0.jar"), p.fixture.Classes), named...)
			path := p.framesAt(a, "shop.Till", "sells").Text("frames.0.path")
			_, runtimeDir, _ := strings.Cut(p.hub[0], "=")
			p.contains(path, filepath.Join(runtimeDir, "sources"))
			info, err := os.Stat(path)
			if p.must(err); info.Mode().Perm()&0o222 != 0 {
				t.Errorf("%s can be written", path)
			}
			a.Must(t, "set_breakpoint", mcptest.Args{"file": path, "line": p.fixture.Line(t, "taxes"), "mode": "B"})
			a.Must(t, "resume", mcptest.Args{"wait": true})
			a.Must(t, "get_frames", nil).Expect(t, mcptest.Want{"frames.0.method": "sell", "frames.0.path": path, "frames.0.staleSource": nil})
		})
	}
}

func TestTheJDKsSourcesOpen(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		if !slices.ContainsFunc([]string{"src.zip", "lib/src.zip"}, func(name string) bool {
			_, err := os.Stat(filepath.Join(jdk.Home, name))
			return err == nil
		}) {
			t.Skip("this JDK is packaged without src.zip")
		}
		p := newShopProject(t, jdk)
		frames := p.framesAt(p.agent(p.module("app")), "shop.Till", "taxes").List("frames")
		frame := frames[slices.IndexFunc(frames, func(f mcptest.Reply) bool { return f.Text("className") == "java.util.ArrayList" })]
		text, err := os.ReadFile(frame.Expect(t, mcptest.Want{"staleSource": nil}).Text("path"))
		p.must(err)
		p.contains(strings.Split(string(text), "\n")[frame.Int("line")-1], "action.accept(")
	})
}
