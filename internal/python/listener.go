package python

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/python/pycmd"
	"github.com/tandem-debug/tandem/internal/target"
)

const maxHelloBytes = 16 << 10

// invitation is what sitecustomize.py reads from the launch's private folder. Any local user can reach the port, so a
// program must show Ask; and any can take the port once it is free, so we must show Answer.
type invitation struct {
	Port   int    `json:"port"`
	Ask    string `json:"ask"`
	Answer string `json:"answer"`
}

type hello struct {
	Token, Obstacle, Executable, Prefix string
}

type welcome struct {
	Token   string `json:"token"`
	Refusal string `json:"refusal,omitempty"`
	// Required ends the process if it cannot be debugged. Others run on without the debugger.
	Required bool `json:"required,omitempty"`
}

// listener has one goroutine that accepts until Close, and one for each connection until that ends.
type listener struct {
	invitation invitation
	socket     net.Listener
	log        logrus.FieldLogger
	life       context.Context
	end        context.CancelFunc
	ready      chan *debuggee
	family     sync.Map
	// awaitsMain says that the next process is the program itself.
	awaitsMain atomic.Bool
}

func listen(direct bool, log logrus.FieldLogger) (*listener, error) {
	socket, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("cannot listen on loopback: %w", err)
	}
	l := &listener{
		invitation: invitation{Port: socket.Addr().(*net.TCPAddr).Port, Ask: rand.Text(), Answer: rand.Text()},
		socket:     socket, log: log, ready: make(chan *debuggee),
	}
	l.life, l.end = context.WithCancel(context.Background())
	l.awaitsMain.Store(direct)
	go func() {
		for l.life.Err() == nil {
			if peer, err := socket.Accept(); err == nil {
				go l.admit(peer)
			} else {
				time.Sleep(attachRetryDelay) // out of file descriptors, or closed
			}
		}
	}()
	return l, nil
}

func (l *listener) admit(peer net.Conn) {
	if !l.greet(peer) {
		_ = peer.Close()
		return
	}
	t, err := connect(l.life, peer, "", l.log)
	if err != nil {
		l.log.WithError(err).Warn("a Python process could not be readied")
		return
	}
	defer t.client.Close()
	pid := t.probe.Program().PID
	t.family = &l.family
	l.family.Store(pid, t)
	defer l.family.CompareAndDelete(pid, t)
	if t.control.AnnounceKills(l.life) != nil {
		return
	}
	select {
	case l.ready <- t:
		<-t.client.Done()
	case <-l.life.Done():
	}
}

func (l *listener) greet(peer net.Conn) bool {
	_ = peer.SetDeadline(time.Now().Add(openingTimeout))
	defer func() { _ = peer.SetDeadline(time.Time{}) }()
	var h hello
	if json.NewDecoder(io.LimitReader(peer, maxHelloBytes)).Decode(&h) != nil ||
		subtle.ConstantTimeCompare([]byte(h.Token), []byte(l.invitation.Ask)) != 1 {
		return false
	}
	w := welcome{Token: l.invitation.Answer, Required: l.awaitsMain.Swap(false)}
	switch h.Obstacle {
	case "missing":
		w.Refusal = lacksDebugpy(h.Executable, h.Prefix).Error()
	case "old":
		w.Refusal = h.Executable + " is older than Python 3.8; use a later one"
	}
	return json.NewEncoder(peer).Encode(w) == nil && w.Refusal == ""
}

func lacksDebugpy(interpreter, prefix string) error {
	return fmt.Errorf("%s has no debugpy; install it with: %s", interpreter, pycmd.InstallCommand(interpreter, prefix))
}

func (l *listener) Address() string { return l.socket.Addr().String() }

// Option is empty: only the launch's own processes can connect.
func (*listener) Option() string { return "" }

func (l *listener) Accept(ctx context.Context) (target.Target, error) {
	select {
	case t := <-l.ready:
		return t, nil
	case <-l.life.Done():
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *listener) Close() error {
	l.end()
	return l.socket.Close()
}
