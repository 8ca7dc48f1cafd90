// Package mcphttp carries MCP's streamable HTTP transport to agents that speak one message a line, as `tandem mcp` does.
// Each HTTP session is one such agent. The package knows nothing of tools or of debugging.
//
// The SDK's handler does not fit: it needs the MCP server in its own process, and ours is in the hub.
package mcphttp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Path is that of the one endpoint.
const Path = "/mcp"

const (
	// maxBodyBytes is within what an agent takes as one line.
	maxBodyBytes   = 4_000_000
	maxHeaderBytes = 16 << 10
	maxSessions    = 32
	// transferTime bounds the reading of a request, and each write to a client.
	transferTime = 30 * time.Second
	// lastWordsTime is what open responses have to finish once all agents have left.
	lastWordsTime = time.Second

	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

// versions are those that have sessions. Under 2026-07-28 nothing ties a request to an agent or tells when that has
// gone, so its stops could never be released. Such a client is told this list, and falls back.
func versions() []string { return []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"} }

// Options describe a server.
type Options struct {
	Token string
	// IdleTime ends a session that has had no request or stream open for so long.
	IdleTime time.Duration
	// Agent serves one session on two streams, until in ends or ctx is cancelled.
	Agent func(ctx context.Context, in io.Reader, out io.Writer) error
}

// Serve answers on listener until ctx is cancelled, and returns once every agent has left.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{Options: options, running: ctx, sessions: map[string]*session{}}
	web := &http.Server{Handler: s, ReadTimeout: transferTime, MaxHeaderBytes: maxHeaderBytes, DisableGeneralOptionsHandler: true}
	defer web.Close()
	context.AfterFunc(ctx, func() { listener.Close() })
	err := web.Serve(listener)
	if ctx.Err() != nil {
		err = nil
	}
	s.mu.Lock()
	cancel() // under the lock, so that no session opens during the wait
	s.mu.Unlock()
	s.agents.Wait()
	last, done := context.WithTimeout(context.Background(), lastWordsTime)
	defer done()
	_ = web.Shutdown(last)
	return err
}

// server has a goroutine for each session, which ends when its agent has left.
type server struct {
	Options
	running context.Context
	agents  sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
}

// refusal is an HTTP error, with a JSON-RPC error as its body.
type refusal struct {
	status int
	id     jsonrpc.ID
	cause  jsonrpc.Error
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status: status, cause: jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf(format, args...)}}
}

func errorLine(id jsonrpc.ID, cause jsonrpc.Error) []byte {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id.Raw(), "error": cause}) // all of it has a JSON form
	return line
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	no := admit(r, s.Token)
	if no == nil {
		no = s.route(w, r)
	}
	if no == nil {
		return
	}
	switch no.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, POST, DELETE")
	}
	writeJSON(w, no.status, errorLine(no.id, no.cause))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (s *server) route(w http.ResponseWriter, r *http.Request) (no *refusal) {
	var in incoming
	switch {
	case r.URL.Path != Path:
		return refuse(http.StatusNotFound, "the endpoint is %s", Path)
	case r.Method != http.MethodGet && r.Method != http.MethodPost && r.Method != http.MethodDelete:
		return refuse(http.StatusMethodNotAllowed, "use POST, GET or DELETE")
	case r.Method != http.MethodDelete && !acceptsEvents(r):
		return refuse(http.StatusNotAcceptable, "send the header Accept: application/json, text/event-stream")
	case r.Method == http.MethodPost:
		if in, no = readMessage(w, r); no != nil {
			return no
		}
	}
	defer func() {
		if no != nil {
			no.id = in.ID
		}
	}()
	if in.Method == "initialize" && in.IsCall() && r.Header.Get(sessionHeader) == "" {
		return s.initialize(w, r, in)
	}
	if no := checkVersion(r.Header.Get(versionHeader)); no != nil {
		return no
	}
	session, no := s.find(r.Header.Get(sessionHeader))
	if no != nil {
		return no
	}
	defer session.use()()
	switch {
	case r.Method == http.MethodDelete:
		session.end(errors.New("the client deleted it"))
		<-session.left
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodGet:
		// An agent says nothing outside a call. The stream only shows that its client lives.
		session.stream(w, r, nil)
	case in.IsCall():
		c, no := session.begin(in)
		if no != nil {
			return no
		}
		defer session.abandon(c)
		session.stream(w, r, c)
	default:
		session.tell(in)
		w.WriteHeader(http.StatusAccepted)
	}
	return nil
}

func acceptsEvents(r *http.Request) bool {
	accepted := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	return accepted == "" || slices.ContainsFunc([]string{"text/event-stream", "text/*", "*/*"}, func(kind string) bool {
		return strings.Contains(accepted, kind)
	})
}

func checkVersion(version string) *refusal {
	if version == "" || slices.Contains(versions(), version) {
		return nil
	}
	no := refuse(http.StatusBadRequest, "MCP %.40q is not served over HTTP; use %s, or standard input and output", version, versions()[0])
	no.cause.Code = sdk.CodeUnsupportedProtocolVersion
	no.cause.Data, _ = json.Marshal(sdk.UnsupportedProtocolVersionData{Supported: versions(), Requested: version})
	return no
}

// incoming is a client's message. For an answer to the agent's question, Request is zero.
type incoming struct {
	jsonrpc.Request
	line []byte
}

func readMessage(w http.ResponseWriter, r *http.Request) (in incoming, _ *refusal) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return in, refuse(http.StatusUnsupportedMediaType, "send the header Content-Type: application/json")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return in, refuse(http.StatusRequestEntityTooLarge, "a message may have at most %d bytes", maxBodyBytes)
	}
	var line bytes.Buffer
	if err != nil || json.Compact(&line, body) != nil {
		no := refuse(http.StatusBadRequest, "the body is not JSON; send one JSON-RPC message")
		no.cause.Code = jsonrpc.CodeParseError
		return in, no
	}
	message, err := jsonrpc.DecodeMessage(line.Bytes())
	if err != nil {
		return in, refuse(http.StatusBadRequest, "the body is not one JSON-RPC 2.0 message; batches are not supported")
	}
	if request, ok := message.(*jsonrpc.Request); ok {
		in.Request = *request
	}
	in.line = line.Bytes()
	return in, nil
}

// initialize keeps the new session only if its client gets to know the id.
func (s *server) initialize(w http.ResponseWriter, r *http.Request, in incoming) *refusal {
	id := rand.Text()
	session, no := s.open(id)
	if no != nil {
		return no
	}
	defer session.use()()
	c, no := session.begin(in)
	if no != nil {
		return no
	}
	select {
	case answer := <-c.messages:
		var outcome struct{ Result json.RawMessage }
		if json.Unmarshal(answer, &outcome) == nil && outcome.Result != nil {
			w.Header().Set(sessionHeader, id)
		} else {
			session.end(errors.New("it was not initialized"))
		}
		writeJSON(w, http.StatusOK, answer)
	case <-session.open.Done():
		return refuse(http.StatusServiceUnavailable, "no session could be opened: %v", context.Cause(session.open))
	case <-r.Context().Done():
		session.end(errors.New("the client hung up"))
	}
	return nil
}

func (s *server) open(id string) (*session, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.running.Err() != nil:
		return nil, refuse(http.StatusServiceUnavailable, "the server is stopping")
	case len(s.sessions) >= maxSessions:
		return nil, refuse(http.StatusServiceUnavailable, "%d sessions are open, which is the limit; DELETE one, or wait until one has been idle for %v",
			maxSessions, s.IdleTime)
	}
	session := newSession(s.running, s.IdleTime)
	s.sessions[id] = session
	s.agents.Go(func() {
		defer close(session.left)
		session.run(s.Agent)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sessions, id)
	})
	return session, nil
}

func (s *server) find(id string) (*session, *refusal) {
	if id == "" {
		return nil, refuse(http.StatusBadRequest, "send initialize first, and then the header %s of its response", sessionHeader)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if session := s.sessions[id]; session != nil && session.open.Err() == nil {
		return session, nil
	}
	return nil, refuse(http.StatusNotFound, "no such session: it was deleted, was idle for %v, or lost its hub; send initialize for a new one", s.IdleTime)
}
