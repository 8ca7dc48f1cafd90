// Package load puts the real binary under heavy loads, and checks what its clients are told meanwhile.
// Its tests run each load at a modest size. The benchmark runs them at full size, and judges memory and time.
package load

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/demo/rig"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

const (
	// replyBytes is the most that an agent gets without asking for more.
	replyBytes = 16_000
	// askEvery is how often the bystander asks for the status.
	askEvery = 200 * time.Millisecond
)

// Setup names what a scene is made of.
type Setup struct {
	Tandem string
	JDK    rig.JDK
	// Sources is testdata/load, and Classes what was compiled from it.
	Sources, Classes string
}

// Scene is a hub with one launched program, which an editor, an agent and a bystander share.
// One goroutine asks for the bystander during Run.
type Scene struct {
	Setup
	// Hub is the scene's own.
	Hub *rig.Hub
	// ClientPIDs are the processes of `tandem dap` and `tandem mcp`.
	ClientPIDs []int
	// SlowestAnswer is the bystander's longest wait.
	SlowestAnswer time.Duration

	session          string
	editor           *dapclient.Client
	editorReads      sync.RWMutex // the editor stops reading while it is locked
	agent, bystander *rig.Agent
	listener         *net.TCPListener
	control          net.Conn
	answers          *bufio.Reader
	undo             []func()
}

// Open returns once the program takes commands. Cancelling ctx ends every wait of the scene.
func Open(ctx context.Context, setup Setup) (_ *Scene, err error) {
	s := &Scene{Setup: setup}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.Hub, err = rig.NewHub(setup.Tandem); err != nil {
		return nil, err
	}
	s.later(s.Hub.Close)
	if err = s.launch(ctx); err != nil {
		return nil, err
	}
	if s.agent, err = s.join(ctx, "agent"); err != nil {
		return nil, err
	}
	s.bystander, err = s.join(ctx, "bystander")
	return s, err
}

func (s *Scene) later(undo func()) { s.undo = append(s.undo, undo) }

// Close ends all that the scene has started.
func (s *Scene) Close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}

func (s *Scene) launch(ctx context.Context) (err error) {
	if s.listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { s.listener.Close() })
	s.later(func() { s.listener.Close() })
	cmd := s.Hub.Command(ctx, "dap")
	cmd.Dir = s.Sources
	s.editor, err = dapclient.Start(cmd, func(fromAdapter bool, _ []byte) {
		if fromAdapter {
			s.editorReads.RLock()
			defer s.editorReads.RUnlock()
		}
	})
	if err != nil {
		return err
	}
	s.ClientPIDs = append(s.ClientPIDs, cmd.Process.Pid)
	s.later(func() { _ = s.editor.Close(ctx) })
	if _, err = s.editor.Initialize(ctx, "editor"); err != nil {
		return err
	}
	s.session, err = s.editor.Begin(ctx, "launch", dapclient.Attributes{
		"mainClass": "load.Load", "classPaths": []string{s.Classes}, "sourcePaths": []string{s.Sources}, "javaExec": s.JDK.Tool("java"),
		"vmArgs": []string{"-XX:+UseSerialGC", "-XX:NativeMemoryTracking=summary"},
		"args":   []string{strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port)},
	})
	if err != nil {
		return err
	}
	if err = s.editor.ConfigurationDone(ctx); err != nil {
		return err
	}
	return s.awaitProgram(ctx)
}

func (s *Scene) awaitProgram(ctx context.Context) error {
	control, err := s.listener.Accept()
	if err != nil {
		return fmt.Errorf("the program did not start: %w", err)
	}
	context.AfterFunc(ctx, func() { control.Close() })
	s.later(func() { control.Close() })
	s.control, s.answers = control, bufio.NewReader(control)
	return nil
}

func (s *Scene) join(ctx context.Context, name string) (*rig.Agent, error) {
	cmd := s.Hub.Command(ctx, "mcp")
	cmd.Dir = s.Sources
	agent, err := rig.Connect(ctx, cmd, name, "")
	if err != nil {
		return nil, err
	}
	s.ClientPIDs = append(s.ClientPIDs, cmd.Process.Pid)
	s.later(agent.Close)
	_, err = agent.Call(ctx, "start_session", rig.Args{"session": s.session})
	return agent, err
}

// Run applies a load. It fails if a client is told something wrong, or the bystander is not answered meanwhile.
func (s *Scene) Run(ctx context.Context, load Load, size int) error {
	over, served := make(chan struct{}), make(chan error, 1)
	go func() { served <- s.standBy(ctx, over) }()
	err := func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				failed, ours := cause.(failure)
				if !ours {
					panic(cause)
				}
				err = failed.error
			}
		}()
		load.apply(script{s, ctx}, size)
		return nil
	}()
	close(over)
	return errors.Join(err, <-served)
}

func (s *Scene) standBy(ctx context.Context, over <-chan struct{}) error {
	for {
		asked := time.Now()
		if _, err := s.bystander.Call(ctx, "session_status", rig.Args{}); err != nil {
			return fmt.Errorf("the bystander was not served: %w", err)
		}
		s.SlowestAnswer = max(s.SlowestAnswer, time.Since(asked))
		select {
		case <-over:
			return nil
		case <-time.After(askEvery):
		}
	}
}

// ProgramKB is the memory of the program's live objects, and that in which its debug agent keeps ids.
func (s *Scene) ProgramKB() (int, error) {
	if _, err := fmt.Fprintln(s.control, "memory 0"); err != nil {
		return 0, err
	}
	var kilobytes int
	_, err := fmt.Fscanln(s.answers, &kilobytes)
	return kilobytes, err
}

// script is a scene for the length of one load. As in a test, its first failure ends it: Run recovers that.
type script struct {
	*Scene
	ctx context.Context
}

type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		must(fmt.Errorf(format, args...))
	}
}

// begin gives the program a command, and finish waits for its end.
func (s script) begin(command string, count int) {
	_, err := fmt.Fprintln(s.control, command, count)
	must(err)
}

func (s script) finish() {
	_, err := s.answers.ReadString('\n')
	expect(err == nil, "the program did not finish its command: %v", err)
}

func (s script) program(command string, count int) {
	s.begin(command, count)
	s.finish()
}

// call is the agent's, whose every reply must be within its bound.
func (s script) call(tool string, args rig.Args) mcptest.Reply {
	reply, err := s.agent.Call(s.ctx, tool, args)
	must(err)
	expect(len(reply.Raw) <= replyBytes, "%s gave %d bytes", tool, len(reply.Raw))
	return reply
}

func (s script) mark(class, marker string) (file string, line int) {
	file = filepath.Join(s.Sources, "load", class+".java")
	line, err := rig.Line(file, marker)
	must(err)
	return file, line
}
