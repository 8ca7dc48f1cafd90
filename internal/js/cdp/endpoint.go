package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"
)

const (
	maxList     = 4 << 20
	httpTimeout = 10 * time.Second
)

// ErrNotInspector is the answer of a port that serves something else.
var ErrNotInspector = errors.New("what listens there is no inspector of Node.js or of a browser")

// Debuggee is something that an inspector's port offers: a Node.js process, or a page.
type Debuggee struct {
	ID     string `json:"id"`
	Type   string `json:"type"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Socket string `json:"webSocketDebuggerUrl"`
}

// clientOf reaches one address whatever a URL says, so that neither a proxy nor the peer can send us elsewhere.
// URLs name localhost, since inspectors refuse any other name as Host.
func clientOf(address string) *http.Client {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return acknowledging(conn.(*net.TCPConn)), nil
	}
	return &http.Client{
		Transport:     &http.Transport{DialContext: dial, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return ErrNotInspector },
	}
}

// List asks the inspector at host:port what can be debugged.
func List(ctx context.Context, address string) ([]Debuggee, error) {
	ctx, cancel := context.WithTimeout(ctx, httpTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/json/list", nil)
	if err != nil {
		return nil, err
	}
	response, err := clientOf(address).Do(request)
	if failed, is := errors.AsType[*net.OpError](err); is && failed.Op == "dial" {
		return nil, failed
	}
	if err != nil {
		return nil, ErrNotInspector
	}
	defer response.Body.Close()
	var all []Debuggee
	if json.NewDecoder(io.LimitReader(response.Body, maxList)).Decode(&all) != nil {
		return nil, ErrNotInspector
	}
	return all, nil
}

// Dial connects to one of the things that List found at the address.
func Dial(ctx context.Context, address string, debuggee Debuggee) (Transport, error) {
	at, err := url.Parse(debuggee.Socket)
	if err != nil || at.Path == "" {
		return nil, errors.New("it takes no further debugger; close the one that it has")
	}
	ctx, cancel := context.WithTimeout(ctx, httpTimeout)
	defer cancel()
	local := url.URL{Scheme: "ws", Host: "localhost", Path: at.Path}
	conn, _, err := websocket.Dial(ctx, local.String(), &websocket.DialOptions{HTTPClient: clientOf(address)}) //nolint:bodyclose // the connection owns it
	if err != nil {
		return nil, fmt.Errorf("it refused the connection: %w", err)
	}
	conn.SetReadLimit(maxMessage)
	return socket{conn}, nil
}

// socket sends no pings: Node.js hangs up at one.
type socket struct{ conn *websocket.Conn }

func (s socket) Read() ([]byte, error) {
	_, data, err := s.conn.Read(context.Background())
	return data, err
}

func (s socket) Write(message []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, aligned(message))
}

// aligned pads a message so that its frame is a multiple of 16 bytes long, as our writes and the peer's reads are.
// Node.js corrupts its memory when a read ends less than a header's length before the end of a frame.
func aligned(message []byte) []byte {
	for {
		header := 6
		if len(message) >= 1<<16 {
			header = 14
		} else if len(message) >= 126 {
			header = 8
		}
		if (header+len(message))%16 == 0 {
			return message
		}
		message = append(message, ' ')
	}
}

func (s socket) Close() error { return s.conn.CloseNow() }
