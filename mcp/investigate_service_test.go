//go:build all && linux

package mcp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// webService is testdata/service, started without a debug agent. Each has a class folder of its own, so that none is
// taken for another's program.
type webService struct {
	t         *testing.T
	dir       string
	port, pid int
}

func (s inquirer) startService() *webService {
	t := s.t
	t.Helper()
	w := &webService{t: t, dir: t.TempDir(), port: jvmtest.FreePort(t)}
	if err := os.CopyFS(w.dir, os.DirFS(s.shop.Classes)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(s.shop.JDK.Tool("java"), append(jvmtest.QuickStart(), "-cp", w.dir, "Service", strconv.Itoa(w.port))...)
	cmd.Dir, cmd.Env = w.dir, []string{"SERVICE_FLAVOUR=mint"}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = cmd.Wait() }()
	w.pid = cmd.Process.Pid
	t.Cleanup(func() {
		s.Close()
		_ = cmd.Process.Kill()
		if pid, err := strconv.Atoi(w.facts()["pid"]); err == nil && w.facts()["dir"] == w.dir { // the restored one
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	w.await("debugged", "false")
	return w
}

func (w *webService) get(path string) string {
	client := http.Client{Timeout: jvmtest.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d%s", w.port, path))
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func (w *webService) facts() map[string]string {
	facts := map[string]string{}
	for line := range strings.Lines(w.get("/")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		facts[name] = value
	}
	return facts
}

func (w *webService) await(fact, value string) {
	w.t.Helper()
	for deadline := time.Now().Add(jvmtest.Patience); w.facts()[fact] != value; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("the service never said %s=%s", fact, value)
		}
	}
}

func (w *webService) expectUntouched() {
	w.t.Helper()
	equal(w.t, "the service's process", w.facts()["pid"], strconv.Itoa(w.pid))
}

func (s inquirer) tracing(w *webService, more with) with {
	return merged(with{"launch": with{"attach": with{"pid": w.pid}}, "targets": []with{s.pricing(nil)}}, more)
}

func agreeing(asked mcptest.Reply) with {
	return with{"stopExisting": true, "confirmToken": asked.Text("confirmToken")}
}

func TestAServiceIsReplacedOnlyWithItsToken(t *testing.T) {
	t.Parallel()
	s := newInquirer(t, "service", onlyInvestigating())
	w, other := s.startService(), s.startService()
	before := w.facts()
	ask := func(given with, part string) mcptest.Reply {
		return s.fails("debug_start", given, "CONFIRMATION_REQUIRED", part)
	}
	asked := ask(s.tracing(w, nil), "Nothing was changed").Expect(t, want{"pid": w.pid, "directory": w.dir, "ports": []int{w.port}})
	contains(t, asked.Text("command"), "Service "+strconv.Itoa(w.port))
	ask(s.tracing(other, agreeing(asked)), "for another process")
	ask(s.tracing(w, agreeing(asked)), "good once")
	asked = ask(s.tracing(w, with{"stopExisting": true}), "needs the confirmToken")
	w.expectUntouched()
	other.expectUntouched()

	s.expect("debug_start", s.tracing(w, agreeing(asked)), want{"status": "waiting_for_reproduction", "note": nil})
	equal(t, "debugged", w.facts()["debugged"], "true")
	equal(t, "the price", w.get("/price?10"), "65")
	contains(t, s.control("wait", nil, want{"status": "running"}).Text("trace"), "total=70", "total=65")
	receipt := s.expect("debug_finish", with{"outcome": "diagnosed"}, want{"service.restored": true, "service.ports": []int{w.port}, "notRestored": []string{}})
	before["pid"] = receipt.Text("service.pid")
	equal(t, "the restored service", fmt.Sprint(w.facts()), fmt.Sprint(before))

	// Targets that turn out to have no code cost the service only a restart.
	w.pid = receipt.Int("service.pid")
	blank := with{"targets": []with{{"path": "Service.java", "startLine": 1}}}
	asked = ask(s.tracing(w, blank), "")
	refused := s.fails("debug_start", s.tracing(w, merged(blank, agreeing(asked))), "INVALID_TARGETS", "no code").Expect(t, want{"service.restored": true})
	w.pid = refused.Int("service.pid")
	w.expectUntouched()

	s.call("debug_start", s.tracing(w, agreeing(ask(s.tracing(w, nil), ""))))
	s.expect("debug_finish", with{"outcome": "cancelled", "restartService": false},
		want{"service.restored": false, "notRestored": []string{"the service is left stopped"}})
	equal(t, "the answer of a stopped service", w.get("/"), "")
}

func TestThePersonIsAskedWhereTheClientCan(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"2025-11-25", "2026-07-28", "HTTP"} {
		t.Run(protocol, func(t *testing.T) {
			answers, questions := make(chan *sdk.ElicitResult, 1), make(chan string, 1)
			options := onlyInvestigating()
			if options.HTTP = protocol == "HTTP"; !options.HTTP {
				options.Protocol = protocol
			}
			options.OnQuestion = func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				questions <- request.Params.Message
				return <-answers, nil
			}
			s := newInquirer(t, "service", options)
			w := s.startService()
			for _, no := range []*sdk.ElicitResult{{Action: "decline"}, {Action: "cancel"}, {Action: "accept", Content: with{consentName: false}}} {
				answers <- no
				s.fails("debug_start", s.tracing(w, with{"stopExisting": true, "confirmToken": "mine"}), "CONFIRMATION_REQUIRED", "did not agree").
					Expect(t, want{"confirmToken": nil})
				contains(t, <-questions, strconv.Itoa(w.pid), w.dir, strconv.Itoa(w.port))
				w.expectUntouched()
			}
			answers <- &sdk.ElicitResult{Action: "accept", Content: with{consentName: true}}
			s.call("debug_start", s.tracing(w, nil))
			equal(t, "debugged", w.facts()["debugged"], "true")
			if err := s.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			w.await("debugged", "false")
		})
	}
}

func TestAServiceThatCannotStartAgainIsReported(t *testing.T) {
	t.Parallel()
	s := newInquirer(t, "service", onlyInvestigating())
	w := s.startService()
	onlooker := newInquirer(t, "service", onlyInvestigating("--read-only"))
	onlooker.fails("debug_start", s.tracing(w, nil), "UNSUPPORTED_ACTION", "--read-only").Expect(t, want{"confirmToken": nil})
	w.expectUntouched()

	if err := os.WriteFile(filepath.Join(w.dir, "broken"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	asked := s.fails("debug_start", s.tracing(w, nil), "CONFIRMATION_REQUIRED", "")
	contains(t, s.expect("debug_start", s.tracing(w, agreeing(asked)), want{"status": "ended", "exitCode": 3}).Text("output"), "broken")
	if receipt := s.expect("debug_finish", with{"outcome": "cancelled"}, want{"service.restored": false}); len(receipt.List("notRestored")) != 1 {
		t.Errorf("the receipt hides it: %s", receipt)
	}
}
