package cdp

import (
	"bufio"
	"cmp"
	"io"
)

// maxMessage bounds one message. A script's event may hold its whole source map.
const maxMessage = 256 << 20

type lines struct {
	io.ReadWriteCloser
	scanner *bufio.Scanner
}

// Lines is a Transport with one message on each line of a stream.
func Lines(stream io.ReadWriteCloser) Transport {
	scanner := bufio.NewScanner(stream)
	scanner.Buffer(make([]byte, 64<<10), maxMessage)
	return lines{stream, scanner}
}

func (l lines) Read() ([]byte, error) {
	if !l.scanner.Scan() {
		return nil, cmp.Or(l.scanner.Err(), io.EOF)
	}
	return l.scanner.Bytes(), nil
}

func (l lines) Write(message []byte) error {
	_, err := l.ReadWriteCloser.Write(append(message, '\n'))
	return err
}
