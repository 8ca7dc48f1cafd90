package jdwp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"testing"
	"testing/iotest"
)

// FuzzStream gives the reader a stream of packets. Every call must end, and the same way however the bytes are divided.
func FuzzStream(f *testing.F) {
	f.Add(slices.Concat(packet(1, flagReply, 0, 0, words(7)), packet(2, flagReply, 0, 0, words(9), []byte("some text"))))
	f.Add(slices.Concat(eventPacket(SuspendAll, EventVMStart, words(0, 77)), packet(3, flagReply, 0, 10), packet(1, 0, 199, 1)))
	f.Add(eventPacket(SuspendNone, EventClassUnload, words(2, 3), []byte("La;")))
	f.Add(slices.Concat(words(1<<31-1, 1), []byte{flagReply, 0, 0}))
	f.Add([]byte(nudge))
	f.Fuzz(func(t *testing.T, stream []byte) {
		type outcome struct {
			Values []any
			Failed []bool
			Sets   []EventSet
		}
		readAll := func(in io.Reader) (got outcome) {
			c := offline(4)
			c.socket, _ = net.Pipe()
			c.done = make(chan struct{})
			count, text, threads := c.FrameCount(1), c.StringValue(1, 4), c.AllThreads()
			c.end((&reader{conn: c, in: bufio.NewReaderSize(in, readBufferSize)}).run())
			note := func(value any, err error) {
				got.Values, got.Failed = append(got.Values, value), append(got.Failed, err != nil)
			}
			note(count.Wait(t.Context()))
			note(text.Wait(t.Context()))
			note(threads.Wait(t.Context()))
			for {
				set, err := c.NextEvents(t.Context())
				if errors.Is(err, ErrClosed) {
					return got
				} else if err != nil {
					t.Fatal(err)
				}
				got.Sets = append(got.Sets, set)
			}
		}
		same(t, readAll(iotest.OneByteReader(bytes.NewReader(stream))), readAll(bytes.NewReader(stream)))
	})
}
