package mcptest

import (
	"bufio"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// Server is one `tandem mcp --http` process. It is stopped when the test ends.
type Server struct {
	URL, Token string
	Process    *os.Process
	// Stop asks the process to end, and waits for that.
	Stop func() error
}

// Listen starts a server on a free port. Its token is the TANDEM_MCP_TOKEN of options.Env, else the one that it prints.
func Listen(t testing.TB, options Options) *Server {
	t.Helper()
	options.Flags = slices.Concat(options.Flags, []string{"--http", "127.0.0.1:0"})
	cmd := command(t, options)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Process: cmd.Process, Stop: sync.OnceValue(func() error {
		if cmd.Process.Signal(syscall.SIGTERM) != nil { // as on Windows
			_ = cmd.Process.Kill()
		}
		defer time.AfterFunc(jvmtest.Patience, func() { _ = cmd.Process.Kill() }).Stop()
		return cmd.Wait()
	})}
	t.Cleanup(func() { _ = s.Stop() })
	defer time.AfterFunc(jvmtest.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	banner := bufio.NewScanner(stdout)
	next := func(label string) string {
		banner.Scan()
		value, found := strings.CutPrefix(banner.Text(), label)
		if !found {
			t.Fatalf("tandem mcp --http printed %q, and not %q", value, label)
		}
		return value
	}
	s.URL = next("URL: ")
	for _, entry := range options.Env {
		if token, given := strings.CutPrefix(entry, "TANDEM_MCP_TOKEN="); given {
			s.Token = token
			return s
		}
	}
	s.Token = next("Authorization: Bearer ")
	return s
}

// Connect opens a session, which the client's Close deletes. Of options, only the client's own apply.
func (s *Server) Connect(t testing.TB, options Options) *Client {
	t.Helper()
	c := connect(t, &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: bearer(s.Token)}, MaxRetries: -1}, options)
	c.Process = s.Process
	return c
}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}
