package hub

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// greetTime bounds each step of setting up a connection, and the sending of any message.
const greetTime = 6 * time.Second

var errTooLong = errors.New("the line is too long")

// link is a connection to or from the hub. It carries lines of JSON, and after those may carry plain bytes.
type link struct {
	conn   *net.UnixConn
	reader *bufio.Reader
}

func newLink(conn *net.UnixConn) *link { return &link{conn, bufio.NewReader(conn)} }

// Read reports every end as io.EOF: a peer that dies with bytes unread shows as a reset.
func (l *link) Read(p []byte) (int, error) {
	n, err := l.reader.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

func (l *link) Write(p []byte) (int, error) { return l.conn.Write(p) }
func (l *link) Close() error                { return l.conn.Close() }

// endReads makes reads, waiting ones too, end. What was already buffered can still be read.
func (l *link) endReads() { _ = l.conn.SetReadDeadline(time.Now()) }

// send may be called from several goroutines.
func (l *link) send(message any) error {
	_ = l.conn.SetWriteDeadline(time.Now().Add(greetTime))
	defer func() { _ = l.conn.SetWriteDeadline(time.Time{}) }()
	return json.NewEncoder(l.conn).Encode(message)
}

func (l *link) receive(message any) error {
	line, err := readLine(l.reader, maxMessage)
	if err != nil {
		return err
	}
	return json.Unmarshal(line, message)
}

// promptLine reads a line that is due now.
func (l *link) promptLine(limit int) ([]byte, error) {
	_ = l.conn.SetReadDeadline(time.Now().Add(greetTime))
	defer func() { _ = l.conn.SetReadDeadline(time.Time{}) }()
	return readLine(l.reader, limit)
}

func readLine(reader *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		if len(line)+len(part) > limit {
			return nil, fmt.Errorf("%w: the limit is %d bytes", errTooLong, limit)
		}
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}
