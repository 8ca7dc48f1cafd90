package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
)

// ServeCommand is the argument that, followed by the runtime directory, makes the binary a hub.
const ServeCommand = "hub"

// acceptPause keeps a hub that is out of file descriptors from spinning.
const acceptPause = 100 * time.Millisecond

// Serve is the whole life of a hub's process: it returns when the hub is idle, or when ctx is cancelled and the
// handlers have had their time. It closes standard output to tell its starter that it listens, or writes there why not.
func Serve(ctx context.Context, path, build string, newHandler func(*logrus.Logger) Handler) error {
	s, err := openServer(path, build)
	if err != nil {
		fmt.Fprint(os.Stdout, err)
		return err
	}
	os.Stdout.Close()
	s.log.WithFields(logrus.Fields{"pid": os.Getpid(), "build": build}).Info("hub started")
	s.handler = newHandler(s.log)
	s.run(ctx)
	s.log.WithField("pid", os.Getpid()).Info("hub ended")
	return nil
}

// server's goroutines: accept, which ends with the listener, and one for each connection, which ends with its client
// or once it has handed its connection on.
type server struct {
	identity      identity
	log           *logrus.Logger
	handler       Handler
	listener      *net.UnixListener
	stopListening func()
	tickets       tickets
}

func openServer(path, build string) (*server, error) {
	dir, err := openRuntimeDir(path)
	if err != nil {
		return nil, err
	}
	logFile, err := dir.openLog()
	if err != nil {
		return nil, err
	}
	s := &server{identity: identity{helloVersion, build}, log: newLogger(boundedLog{logFile}, logrus.InfoLevel)}
	if s.listener, s.stopListening, err = dir.listen(); err != nil {
		return nil, err
	}
	if err := os.WriteFile(dir.file(pidName), fmt.Appendln(nil, os.Getpid()), 0o600); err != nil {
		s.log.WithError(err).Warn("cannot record the hub's id")
	}
	return s, nil
}

// run turns away, unanswered, a client that connects just as it ends. That client finds the socket gone, and starts
// the next hub.
func (s *server) run(ctx context.Context) {
	arrived, left, closed := make(chan *link), make(chan bool), make(chan struct{})
	go s.accept(arrived, closed)
	ctx, dismissOnlookers := context.WithCancel(ctx)
	open, idleAt := 0, time.Now().Add(idleTime)
	for running := true; running; {
		var idle <-chan time.Time
		if open == 0 {
			idle = time.After(time.Until(idleAt))
		}
		select {
		case l := <-arrived:
			open++
			go s.serve(ctx, l, left)
		case admitted := <-left:
			if open--; admitted {
				idleAt = time.Now().Add(idleTime)
			}
		case <-idle:
			running = false
		case <-ctx.Done():
			running = false
		}
	}
	s.stopListening()
	close(closed)
	dismissOnlookers()
	for range open {
		<-left
	}
}

func (s *server) accept(arrived chan<- *link, closed <-chan struct{}) {
	for {
		conn, err := s.listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.log.WithError(err).Warn("cannot accept a connection")
			time.Sleep(acceptPause)
			continue
		}
		if err := checkPeer(conn); err != nil {
			s.log.WithError(err).Warn("refused a connection")
			conn.Close()
			continue
		}
		select {
		case arrived <- newLink(conn):
		case <-closed:
			conn.Close()
		}
	}
}

// serve tells left, once, that the hub need no longer stay for this connection, and whether its idle time starts anew.
func (s *server) serve(ctx context.Context, l *link, left chan<- bool) {
	admitted, handedOn := false, false
	leave := sync.OnceFunc(func() { left <- admitted })
	defer func() {
		if !handedOn {
			l.Close()
		}
		leave()
	}()
	defer logPanic(s.log)

	line, err := l.promptLine(maxHello)
	if err != nil {
		if errors.Is(err, errTooLong) {
			s.refuse(l, err)
		}
		return
	}
	switch h, err := parseHello(line, s.identity.Build); {
	case err != nil:
		s.refuse(l, err)
	case h.Ticket != "":
		admitted = true
		handedOn = s.handOn(l, h.Ticket)
	case h.Protocol == StatusProtocol:
		leave()
		s.serveOnlooker(ctx, l, h)
	default:
		admitted = true
		s.serveClient(ctx, l, h)
	}
}

// handOn reports whether the connection has a new owner.
func (s *server) handOn(l *link, ticket string) bool {
	t := s.tickets.claim(ticket)
	if t == nil {
		s.refuse(l, errors.New("the hub is not waiting for this connection"))
		return false
	}
	// If this fails, so does the new owner's first read.
	_ = l.send(answer{identity: s.identity})
	return t.deliver(l)
}

func (s *server) refuse(l *link, reason error) {
	s.log.WithError(reason).Warn("refused a connection")
	_ = l.send(answer{identity: s.identity, Error: reason.Error()})
}

func (s *server) serveClient(ctx context.Context, l *link, h hello) {
	log := s.log.WithFields(logrus.Fields{"protocol": h.Protocol, "workspace": h.Workspace})
	host, err := s.awaitHost(ctx, l, log)
	if err != nil {
		log.WithError(err).Warn("a client did not finish connecting")
		return
	}
	defer host.control.Close()
	log.WithField("build", h.Build).Info("client came")

	client := Client{
		Protocol: h.Protocol, Workspace: h.Workspace, ReadOnly: h.ReadOnly, Tools: h.Tools,
		Build: h.Build, HubBuild: s.identity.Build, Stream: stream{l}, Host: host,
	}
	err = runHandler(ctx, s.handler, client, host.inputEnded, l.endReads, log)
	client.Stream.Close()
	if ctx.Err() != nil {
		err = errors.New("the hub was told to stop")
	}
	last := order{Exit: true}
	if err != nil {
		// Only the client gets the text, which may quote its program's output.
		last.Error, log = err.Error(), log.WithField("failed", true)
	}
	log.Info("client left")
	_ = host.control.send(last)
}

// awaitHost answers a client's hello, and waits for its second connection.
func (s *server) awaitHost(ctx context.Context, l *link, log logrus.FieldLogger) (*remoteHost, error) {
	control, err := s.tickets.await(ctx, greetTime, func(id string) error {
		return l.send(answer{identity: s.identity, Ticket: id})
	})
	if err != nil {
		return nil, err
	}
	var where place
	line, err := control.promptLine(maxMessage)
	if err == nil {
		err = json.Unmarshal(line, &where)
	}
	if err != nil {
		control.Close()
		return nil, err
	}
	return newRemoteHost(control, where, &s.tickets, log), nil
}

// stream is a link as its handler sees it. Close only shuts it down, so that all that was written still arrives.
type stream struct{ *link }

func (s stream) Close() error {
	s.endReads()
	_ = s.conn.CloseWrite()
	return nil
}
