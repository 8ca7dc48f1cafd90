package mcphttp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	token      = "0123456789abcdef"
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize"}`
	ping       = "{\n\"jsonrpc\":\"2.0\",\r\n\"id\":\"p\",\"method\":\"ping\"}"
)

func waitCall(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"wait","params":{"_meta":{"progressToken":"t%[1]d"}}}`, id)
}

// rig is a server whose agents are scripted, since a real one will not hang or die on demand. internal/e2e has the real ones.
type rig struct {
	*testing.T
	url   string
	heard chan string // the parameters of each cancellation, and "left"
}

func start(t *testing.T, idle time.Duration) *rig {
	listener, err := Listen("localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t, "http://" + listener.Addr().String() + Path, make(chan string, 4*maxCalls)}
	served := make(chan error)
	go func() { served <- Serve(t.Context(), listener, Options{Token: token, IdleTime: idle, Agent: r.agent}) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return r
}

func (r *rig) agent(_ context.Context, in io.Reader, out io.Writer) error {
	defer func() { r.heard <- "left" }()
	for lines := bufio.NewScanner(in); lines.Scan(); {
		message, err := jsonrpc.DecodeMessage(lines.Bytes())
		if err != nil {
			return err
		}
		switch request := message.(*jsonrpc.Request); request.Method {
		case "wait":
		case "progress":
			for range 10 * callBacklog {
				fmt.Fprintf(out, `{"jsonrpc":"2.0","method":"notifications/progress","params":%s}`+"\n", request.Params)
			}
		case "die":
			return errors.New("the hub is gone")
		case cancellation:
			r.heard <- string(request.Params)
		default:
			line, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: request.ID, Result: []byte("{}")})
			fmt.Fprintf(out, "%s\n", line)
		}
	}
	return nil
}

// send takes headers as names and values in turn.
func (r *rig) send(method, session, body string, headers ...string) answer {
	r.Helper()
	request, err := http.NewRequest(method, r.url, strings.NewReader(body))
	if err != nil {
		r.Fatal(err)
	}
	headers = append([]string{"Authorization", "Bearer " + token, "Content-Type", "application/json", sessionHeader, session}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose,nolintlint // at the test's end, since many stay open
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { response.Body.Close() })
	return answer{response, r.T}
}

type answer struct {
	*http.Response
	t *testing.T
}

func (a answer) expect(status int, part string) string {
	a.t.Helper()
	body, _ := io.ReadAll(a.Body)
	if a.StatusCode != status || !strings.Contains(string(body), part) {
		a.t.Errorf("got %d %s, want %d with %q; the headers were %v", a.StatusCode, body, status, part, a.Request.Header)
	}
	return string(body)
}

func (r *rig) open() string {
	r.Helper()
	opened := r.send("POST", "", initialize)
	opened.expect(200, `"result"`)
	return opened.Header.Get(sessionHeader)
}

func (r *rig) hears(want string) {
	r.Helper()
	select {
	case got := <-r.heard:
		if got != want {
			r.Errorf("the agent says %s, want %s", got, want)
		}
	case <-time.After(time.Minute):
		r.Fatalf("the agent never said %s", want)
	}
}

func TestOnlyTheHolderOfTheTokenOnLoopbackIsServed(t *testing.T) {
	r := start(t, time.Hour)
	session := r.open()
	for _, method := range []string{"POST", "GET", "DELETE", "OPTIONS"} {
		for _, wrong := range []string{"", "Bearer", token, "Basic " + token, "Bearer " + token[1:], "Bearer " + token + "0"} {
			r.send(method, session, ping, "Authorization", wrong).expect(401, "Bearer TOKEN")
		}
		for _, host := range []string{"example.test", "localhost.example.test:80", "127.0.0.1.example.test", "0.0.0.0"} {
			r.send(method, session, ping, "Host", host).expect(403, "Host")
		}
		for _, origin := range []string{"http://example.test", "null", "http://localhost:1", ""} {
			r.send(method, session, ping, "Origin", origin).expect(403, "Origin")
		}
	}
	for _, host := range []string{"localhost", "LOCALHOST:9", "[::1]:9"} {
		r.send("POST", session, ping, "Host", host, "Origin", "http://"+host, "Authorization", "bearer "+token).expect(200, `"id":"p","result"`)
	}
}

func TestBadRequestsAreRefusedAndEndNoSession(t *testing.T) {
	r := start(t, time.Hour)
	session := r.open()
	r.send("POST", session, "{").expect(400, "not JSON")
	r.send("POST", session, "["+ping+"]").expect(400, "batches")
	r.send("POST", session, ping+strings.Repeat(" ", maxBodyBytes)).expect(413, "at most")
	r.send("POST", session, ping, "Content-Type", "text/plain").expect(415, "Content-Type")
	r.send("POST", session, ping, "Accept", "application/json").expect(406, "Accept")
	r.send("POST", session, ping, "Padding", strings.Repeat("x", 2*maxHeaderBytes)).expect(431, "")
	r.send("PUT", session, ping).expect(405, "POST")
	r.send("POST", "", ping).expect(400, "initialize first")
	r.send("POST", "other", ping).expect(404, "no such session")
	r.send("POST", "", ping, versionHeader, "2026-07-28").expect(400, `"supported":["2025-11-25"`)
	r.send("POST", session, ping).expect(200, `"result"`)
}

func TestSessionsAndCallsAreBounded(t *testing.T) {
	r := start(t, time.Hour)
	var session string
	for range maxSessions {
		session = r.open()
	}
	r.send("POST", "", initialize).expect(503, "DELETE one")
	first := r.send("POST", session, waitCall(0))
	r.send("POST", session, waitCall(0)).expect(400, "its own id")
	for id := 1; id < maxCalls; id++ {
		r.send("POST", session, waitCall(id))
	}
	r.send("POST", session, ping).expect(429, "limit")
	r.send("DELETE", session, "").expect(204, "")
	r.hears("left")
	first.expect(200, "the client deleted it")
	r.send("POST", session, ping).expect(404, "no such session")
	r.open()
}

func TestACallEndsWithItsCancellationItsStreamOrItsAgent(t *testing.T) {
	r := start(t, time.Hour)
	session := r.open()
	cancelled, broken, orphaned := r.send("POST", session, waitCall(2)), r.send("POST", session, waitCall(3)), r.send("POST", session, waitCall(4))
	r.send("POST", session, `{"jsonrpc":"2.0","method":"progress","params":{"progressToken":"t2"}}`).expect(202, "")
	r.send("POST", session, ping).expect(200, `"result"`) // after the flood of progress
	r.send("POST", session, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`).expect(202, "")
	r.hears(`{"requestId":2}`)
	if body := cancelled.expect(200, "t2"); strings.Contains(body, `"id"`) {
		t.Errorf("a cancelled call was answered: %s", body)
	}
	broken.Body.Close()
	r.hears(`{"requestId":3}`)
	r.send("POST", session, `{"jsonrpc":"2.0","method":"die"}`).expect(202, "")
	if body := orphaned.expect(200, "the hub is gone"); strings.Contains(body, "t2") {
		t.Errorf("a call got another's progress: %s", body)
	}
}

func TestASessionIdlesOnlyWithNothingOpen(t *testing.T) {
	r := start(t, time.Second)
	listening := r.open()
	stream := r.send("GET", listening, "")
	forgotten := r.open()
	r.hears("left")
	r.send("POST", forgotten, ping).expect(404, "idle for 1s")
	r.send("POST", listening, ping).expect(200, `"result"`)
	stream.Body.Close()
	r.hears("left")
}

func TestOtherAddressesAreRefused(t *testing.T) {
	for address, want := range map[string]string{
		":7337": "give 127.0.0.1:7337", "0.0.0.0:0": "ssh -L", "[::]:0": "not a loopback", "192.0.2.1:0": "not a loopback",
		"example.test:0": "not a loopback", "7337": "HOST:PORT", "": "HOST:PORT", "localhost:http": "HOST:PORT", "localhost:70000": "HOST:PORT",
	} {
		if _, err := Listen(address); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", address, err, want)
		}
	}
}

func TestATokenFileMustBePrivateAndHoldOneLongWord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	check := func(text string, mode os.FileMode, want string) {
		t.Helper()
		if err := errors.Join(os.WriteFile(path, []byte(text), mode), os.Chmod(path, mode)); err != nil {
			t.Fatal(err)
		}
		got, err := ReadToken(path)
		if want == "" && (got != token || err != nil) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q gives %q, %v; want %q", text, got, err, want)
		}
	}
	check("\ufeff"+token+"\r\n", 0o600, "")
	check("\xff\xfe"+strings.Join(strings.Split(token+"\r\n", ""), "\x00")+"\x00", 0o600, "") // UTF-16
	check("", 0o600, "16 to 1024")
	check(strings.Repeat(token, maxTokenBytes), 0o600, "16 to 1024")
	check(token+"\n"+token, 0o600, "one word")
	if runtime.GOOS != "windows" {
		check(token, 0o640, "chmod 600")
	}
}
