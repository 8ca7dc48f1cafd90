package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	// admitTimeout bounds the time from a connection to a JVM that is ready for breakpoints.
	admitTimeout = 2 * time.Minute
	// maxAdmitting connections are dealt with at once. More wait in the system's queue.
	maxAdmitting = 64
	// acceptPause keeps a process that is out of file descriptors from spinning.
	acceptPause = 100 * time.Millisecond
)

// admission readies a JVM that has connected. On an error the JVM is let go, unless that is a launchFailure.
type admission func(ctx context.Context, t *vmTarget) error

// launchFailure is given to Accept. The connection stays, and holds the program until its process has been ended.
type launchFailure struct{ error }

type admitted struct {
	target target.Target
	err    error
}

// listener takes in JVMs whose agent has server=n. Its goroutines end before Close returns: one accepts, and each
// connection has one until Accept has taken it, so that a peer which says nothing holds up no JVM.
type listener struct {
	socket   net.Listener
	address  string
	log      logrus.FieldLogger
	arrivals chan admitted
	// tellsStrangers is for an address that the user chose, and so may have given to something else.
	tellsStrangers bool

	open       context.Context
	stop       context.CancelFunc
	goroutines sync.WaitGroup
}

// Listen is part of target.Backend.
func (b *Backend) Listen(at launch.Listen) (target.Listener, error) {
	l, err := b.listen(at)
	if err != nil {
		return nil, err
	}
	l.tellsStrangers = true
	l.serve(func(ctx context.Context, t *vmTarget) error { return t.finishForked(ctx, nil) })
	return l, nil
}

func (b *Backend) listen(at launch.Listen) (*listener, error) {
	host := cmp.Or(strings.Trim(at.Host, "[] "), "localhost")
	switch strings.ToLower(host) {
	case "localhost":
		host = "127.0.0.1"
	case "*":
		host = "0.0.0.0"
	}
	address := net.JoinHostPort(host, strconv.Itoa(at.Port))
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for JVMs on %s: %w; choose another address", address, cmp.Or(errors.Unwrap(err), err))
	}
	_, port, _ := net.SplitHostPort(socket.Addr().String())
	l := &listener{socket: socket, address: net.JoinHostPort(host, port), log: b.log, arrivals: make(chan admitted)}
	l.open, l.stop = context.WithCancel(context.Background())
	return l, nil
}

func (l *listener) Address() string { return l.address }

func (l *listener) Option() string {
	return "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=" + l.address
}

func (l *listener) serve(admit admission) {
	l.goroutines.Go(func() {
		places := make(chan struct{}, maxAdmitting)
		for {
			socket, err := l.socket.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				time.Sleep(acceptPause)
				continue
			}
			places <- struct{}{}
			l.goroutines.Go(func() {
				defer func() { <-places }()
				l.receive(socket, admit)
			})
		}
	})
}

func (l *listener) receive(socket net.Conn, admit admission) {
	ctx, cancel := context.WithTimeout(l.open, admitTimeout)
	defer cancel()
	t, err := connect(ctx, socket, l.log)
	if err != nil {
		l.log.WithError(err).Debug("what connected is no JVM")
		if l.tellsStrangers && errors.Is(err, jdwp.ErrNotJVM) {
			advice := fmt.Sprintf("what connected to %s from %s is not a JVM's debug agent, and was turned away. "+
				"Tandem still listens; start the JVM with %s", l.address, socket.RemoteAddr(), l.Option())
			select {
			case l.arrivals <- admitted{err: &target.StrangerError{Advice: advice}}:
			case <-l.open.Done():
			}
		}
		return
	}
	defer t.contain()
	arrival := admitted{target: t}
	err = admit(ctx, t)
	failure, failed := errors.AsType[launchFailure](err)
	if failed {
		arrival = admitted{err: failure.error}
	}
	if err == nil || failed {
		select {
		case l.arrivals <- arrival:
			return
		case <-l.open.Done():
		}
	}
	l.log.WithError(err).Debug("a JVM was let go")
	t.Detach(context.Background())
}

func (l *listener) Accept(ctx context.Context) (target.Target, error) {
	select {
	case arrival := <-l.arrivals:
		return arrival.target, arrival.err
	case <-l.open.Done():
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *listener) Close() error {
	l.stop()
	_ = l.socket.Close() // a launch of one JVM has closed it already
	l.goroutines.Wait()
	return nil
}
