package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/tandem-debug/tandem/internal/demo/rig"
	"github.com/tandem-debug/tandem/internal/jdwpproxy"
)

const (
	// patience bounds the wait for one answer of the workload.
	patience = 2 * time.Minute
	// collector is named because the JVM's own choice depends on the machine.
	collector = "-XX:+UseSerialGC"
)

// route is how a tool reaches the workload.
type route int

const (
	attached route = iota
	attachedThroughDelay
	launched
)

// session is one tool with a workload of its own, and the capture point set.
type session struct {
	server  *server
	proxy   *jdwpproxy.Proxy // only through a delay
	control net.Conn
	answers *bufio.Reader
	hits    int
	undo    []func()
}

func (b *bench) openBoth(ctx context.Context, by route) (sessions pair[*session], closeBoth func(), err error) {
	if sessions[tandem], err = b.open(ctx, tandem, by); err != nil {
		return sessions, nil, fmt.Errorf("%s: %w", tandem, err)
	}
	if sessions[peer], err = b.open(ctx, peer, by); err != nil {
		sessions[tandem].close()
		return sessions, nil, fmt.Errorf("%s: %w", peer, err)
	}
	return sessions, func() {
		sessions[tandem].close()
		sessions[peer].close()
	}, nil
}

func (b *bench) open(ctx context.Context, t tool, by route) (_ *session, err error) {
	s := &session{}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.server, err = b.startServer(ctx, t); err != nil {
		return nil, err
	}
	s.undo = append(s.undo, s.server.close)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	controlPort := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)

	start := rig.Args{
		"mainClass": mainClass, "classpath": []string{b.classes}, "args": []string{controlPort},
		"jvmArgs": []string{collector}, "jdkPath": b.jdk, "suspend": false,
	}
	if by != launched {
		port, err := s.startJVM(ctx, b, controlPort)
		if err != nil {
			return nil, err
		}
		if by == attachedThroughDelay {
			if s.proxy, err = jdwpproxy.Start(port, delay); err != nil {
				return nil, err
			}
			s.undo, port = append(s.undo, s.proxy.Close), s.proxy.Port()
		}
		start = rig.Args{"attach": rig.Args{"host": "127.0.0.1", "port": port}}
	}
	if _, err := s.server.Call(ctx, "start_session", start); err != nil {
		return nil, err
	}
	if err := s.awaitReady(listener); err != nil {
		return nil, fmt.Errorf("the workload did not start: %w", err)
	}
	if _, err = s.server.Call(ctx, "set_breakpoint", rig.Args{"class": mainClass, "line": b.line, "captures": captures}); err != nil {
		return nil, err
	}
	return s, nil
}

// startJVM returns the port of the workload's debug agent.
func (s *session) startJVM(ctx context.Context, b *bench, controlPort string) (port int, err error) {
	cmd := exec.CommandContext(ctx, b.jdk.Tool("java"), collector,
		"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0", "-cp", b.classes, mainClass, controlPort)
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	s.undo = append(s.undo, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	if _, err := fmt.Fscanf(output, "Listening for transport dt_socket at address: %d\n", &port); err != nil {
		return 0, fmt.Errorf("the workload's JVM did not name its debug port: %w", err)
	}
	return port, nil
}

func (s *session) awaitReady(listener *net.TCPListener) (err error) {
	deadline := time.Now().Add(patience)
	_ = listener.SetDeadline(deadline)
	if s.control, err = listener.Accept(); err != nil {
		return err
	}
	s.undo = append(s.undo, func() { s.control.Close() }) // which ends a launched workload too
	_ = s.control.SetDeadline(deadline)
	s.answers = bufio.NewReader(s.control)
	_, err = fmt.Fscanf(s.answers, "ready\n")
	return err
}

func (s *session) close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}

// run makes hits on pooled orders. A time is worth nothing if the values were wrong, so that is an error.
func (s *session) run(ctx context.Context, count int) (perHit time.Duration, err error) {
	perHit, faults, err := s.drive(ctx, pooled, count)
	if err == nil && len(faults) > 0 {
		err = fmt.Errorf("%d values are wrong, such as: %s", len(faults), faults[0])
	}
	return perHit, err
}

// drive makes count hits, timed by the workload itself, and then reads and checks them all.
func (s *session) drive(ctx context.Context, kind orders, count int) (perHit time.Duration, faults []string, err error) {
	_ = s.control.SetDeadline(time.Now().Add(patience))
	if _, err = fmt.Fprintf(s.control, "%s %d\n", kind, count); err == nil {
		_, err = fmt.Fscanf(s.answers, "ok %d\n", &perHit)
	}
	if err != nil {
		return 0, nil, fmt.Errorf("the workload did not finish %q: %w", kind, err)
	}
	for end := s.hits + count; s.hits < end; {
		size := min(pageSize, end-s.hits)
		page, err := s.server.Call(ctx, "list_hits", rig.Args{"from_hit": s.hits + 1, "to_hit": s.hits + size, "max_bytes": pageBytes})
		if err != nil {
			return 0, nil, err
		}
		faults = append(faults, check(page, kind, s.hits, size)...)
		s.hits += size
	}
	return perHit, faults, nil
}
