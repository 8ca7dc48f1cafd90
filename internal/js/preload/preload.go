// Package preload has the Node.js processes of a launch connect to Tandem before they run any code of their own.
package preload

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/launch"
)

var (
	//go:embed preload.cjs
	preloadSource []byte
	//go:embed bridge.cjs
	bridgeSource []byte
)

// Script is the name of the file that runs in the program's main thread.
const Script = "tandem-preload.cjs"

// Bridge is the name of the file of the worker thread that carries the connection.
const Bridge = "tandem-bridge.cjs"

// ReleaseWorker is the expression that lets a worker thread go on from Script.
const ReleaseWorker = `globalThis[Symbol.for("tandem.released")] = true`

// Launchers matches the main files, with slashes, of the programs that only start others. They are not debugged.
var Launchers = regexp.MustCompile(`/(npm-cli|npx-cli|npm-prefix|yarn|yarnpkg|yarn-[\d.]+|pnpm|pnpx|corepack|node-gyp)(\.[cm]?js)?$|/corepack/dist/|/tsx/dist/cli\.[cm]?js$`)

const greetingTimeout = 30 * time.Second

// Process is one that has connected. It runs nothing until Runtime.runIfWaitingForDebugger.
type Process struct {
	PID       int
	Main      string
	Version   string
	Transport cdp.Transport `json:"-"`
}

// Server is a port on loopback. Each side proves itself with a secret from a file that only this user can read.
//
// Its goroutines: one that accepts, and one for each greeting. They end with Close.
type Server struct {
	listener      net.Listener
	token, answer string
	option        string
	arrived       chan Process
	life          context.Context
	end           context.CancelFunc
}

// Listen writes the files that processes need into scratch.
func Listen(scratch *launch.Scratch) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text(), answer: rand.Text(), arrived: make(chan Process)}
	s.life, s.end = context.WithCancel(context.Background())
	settings, err := json.Marshal(map[string]any{
		"port": listener.Addr().(*net.TCPAddr).Port, "token": s.token, "answer": s.answer, "launchers": Launchers.String(),
		"conditionURL": probe.ConditionURL,
	})
	_, settingsErr := scratch.Write("settings.json", settings)
	_, bridgeErr := scratch.Write(Bridge, bridgeSource)
	path, preloadErr := scratch.Write(Script, preloadSource)
	if err := errors.Join(err, settingsErr, bridgeErr, preloadErr); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.option = `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
	go s.serve()
	return s, nil
}

// Address is where it listens.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Option goes into NODE_OPTIONS.
func (s *Server) Option() string { return s.option }

// Accept waits for the next process.
func (s *Server) Accept(ctx context.Context) (Process, error) {
	select {
	case process := <-s.arrived:
		return process, nil
	case <-s.life.Done():
		return Process{}, net.ErrClosed
	case <-ctx.Done():
		return Process{}, ctx.Err()
	}
}

// Close lets the processes run that Accept has not given out.
func (s *Server) Close() error {
	s.end()
	return s.listener.Close()
}

func (s *Server) serve() {
	defer s.end()
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		go func() {
			if !s.greet(conn) {
				conn.Close()
			}
		}()
	}
}

func (s *Server) greet(conn net.Conn) (taken bool) {
	defer context.AfterFunc(s.life, func() { conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	token := make([]byte, len(s.token))
	if _, err := io.ReadFull(conn, token); err != nil || subtle.ConstantTimeCompare(token, []byte(s.token)) != 1 {
		return false
	}
	process := Process{Transport: cdp.Lines(conn)}
	greeting, err := process.Transport.Read()
	if err != nil || json.Unmarshal(greeting, &process) != nil || process.Transport.Write([]byte(s.answer)) != nil {
		return false
	}
	_ = conn.SetDeadline(time.Time{})
	select {
	case s.arrived <- process:
		return true
	case <-s.life.Done():
		return false
	}
}
