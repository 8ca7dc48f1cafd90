//go:build all && linux

package soak

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const workers = 64

// mill is the test's own line to the program in testdata/soak. It tells what the program really does.
type mill struct {
	port   string
	opened chan struct{}
	conn   net.Conn
	lines  *bufio.Reader
	begun  chan struct{} // nil while the workers rest
	turns  int           // of all workers, when they last settled
	close  func()
}

func newMill(t *testing.T) *mill {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	m := &mill{port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), opened: make(chan struct{})}
	go func() {
		defer close(m.opened)
		m.conn, _ = listener.Accept()
		m.lines = bufio.NewReader(m.conn)
	}()
	m.close = sync.OnceFunc(func() {
		listener.Close()
		if <-m.opened; m.conn != nil {
			m.conn.Close()
		}
	})
	t.Cleanup(m.close)
	return m
}

// begin sets the workers going, as soon as the program runs.
func (m *mill) begin() {
	begun := make(chan struct{})
	m.begun = begun
	go func() {
		defer close(begun)
		if <-m.opened; m.conn != nil {
			fmt.Fprintln(m.conn, "begin")
		}
	}()
}

func (m *mill) ask(ctx context.Context, order string) (string, error) {
	fmt.Fprintln(m.conn, order)
	return m.answer(ctx)
}

func (m *mill) answer(ctx context.Context) (string, error) {
	deadline, _ := ctx.Deadline()
	_ = m.conn.SetReadDeadline(deadline)
	line, err := m.lines.ReadString('\n')
	return strings.TrimSpace(line), err
}

// settle waits until each worker has finished its pass, checks their results, and returns the passes since the last time.
func (m *mill) settle(ctx context.Context) (passes int, err error) {
	select {
	case <-m.begun:
	case <-ctx.Done():
		return 0, errors.New("the program never started")
	}
	results, err := m.ask(ctx, "settle")
	if err != nil {
		return 0, fmt.Errorf("the workers did not finish: %w", err)
	}
	before := m.turns
	m.turns, err = checkResults(results)
	return m.turns - before, err
}

func checkResults(results string) (total int, err error) {
	numbers := strings.NewReader(results)
	for id := range int32(workers) {
		var turns, flour, want int32
		if _, err := fmt.Fscan(numbers, &turns, &flour); err != nil {
			return 0, fmt.Errorf("the results are cut short: %q", results)
		}
		for turn := range turns {
			want = want*31 + (turn+1)*workers + id
		}
		if flour != want {
			return 0, fmt.Errorf("worker %d has the wrong result: %d after %d turns, want %d", id, flour, turns, want)
		}
		total += int(turns)
	}
	return total, nil
}

// suspended also covers the JVM's own threads, of which the workers notice nothing.
func (m *mill) suspended(ctx context.Context) error {
	names, err := m.ask(ctx, "suspended")
	if err == nil && names != "" {
		err = fmt.Errorf("threads are left suspended: %s", names)
	}
	return err
}
