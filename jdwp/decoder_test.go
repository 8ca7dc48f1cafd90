package jdwp

import (
	"bufio"
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// offline returns a connection without a socket, whose replies come from feed.
func offline(idSize uint8) *Conn {
	return &Conn{pending: map[uint32]*reply{}, sizes: idSizes{idSize, idSize, idSize, idSize, idSize}}
}

func feed(t interface{ Fatal(...any) }, c *Conn, body []byte) {
	r := &reader{conn: c, in: bufio.NewReaderSize(bytes.NewReader(packet(c.lastID, flagReply, 0, 0, body)), len(body)+headerSize)}
	if err := r.packet(); err != nil {
		t.Fatal(err)
	}
}

func TestStringsInBothEncodings(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		whole := rapid.String().Draw(rt, "text")
		units := utf16.Encode([]rune(whole))
		raw := []byte(whole)
		if rapid.Bool().Draw(rt, "modified") {
			raw = modifiedUTF8(units)
		}
		limit := rapid.IntRange(0, len(raw)+1).Draw(rt, "limit")
		c := offline(8)
		call := c.StringValue(1, limit)
		feed(rt, c, append(words(uint32(len(raw))), raw...))
		got, err := call.Wait(t.Context())
		kept := []rune(got.Value)
		if err != nil || got.Length != len(units) || got.Cut != (limit < len(raw)) || got.Cut == (got.Value == whole) ||
			len(got.Value) > limit || !strings.HasPrefix(whole, string(kept)) {
			rt.Fatalf("got %+v, %v", got, err)
		}
	})
}

func modifiedUTF8(units []uint16) (raw []byte) {
	for _, u := range units {
		switch {
		case u != 0 && u < 0x80:
			raw = append(raw, byte(u))
		case u < 0x800:
			raw = append(raw, 0xC0|byte(u>>6), 0x80|byte(u&0x3F))
		default:
			raw = append(raw, 0xE0|byte(u>>12), 0x80|byte(u>>6&0x3F), 0x80|byte(u&0x3F))
		}
	}
	return raw
}

// FuzzDecoders gives the same bytes to every command as its reply, and to the event decoder.
func FuzzDecoders(f *testing.F) {
	f.Add([]byte{}, false)
	f.Add(words(0xffffffff), false)
	f.Add(slices.Concat(words(1), []byte{'I'}, words(7)), true)
	f.Add(slices.Concat(words(5), []byte("\xed\xa0\x80\xc0\x80")), true)
	f.Add(eventPacket(SuspendAll, EventFieldModification, bytes.Repeat([]byte{'L'}, 80))[headerSize:], true)
	f.Fuzz(func(t *testing.T, body []byte, narrow bool) {
		c := offline(8)
		if narrow {
			c = offline(4)
		}
		check := func(name string, err error) {
			if err != nil && !errors.Is(err, errMalformed) {
				t.Errorf("%s: %v", name, err)
			}
		}
		events := decoder{rest: body, sizes: c.sizes}
		events.eventSet()
		check("events", events.err)

		commands := 0
		for method, command := range reflect.ValueOf(c).Methods() {
			if !strings.HasPrefix(method.Type.Out(0).String(), "*jdwp.Call[") {
				continue
			}
			commands++
			var args []reflect.Value
			for in := range command.Type().Ins() {
				arg := reflect.New(in).Elem()
				if arg.CanInt() {
					arg.SetInt(3)
				}
				args = append(args, arg)
			}
			queue := command.Call
			if command.Type().IsVariadic() {
				queue = command.CallSlice
			}
			call := queue(args)[0]
			feed(t, c, body)
			err, _ := call.MethodByName("Wait").Call([]reflect.Value{reflect.ValueOf(t.Context())})[1].Interface().(error)
			check(method.Name, err)
		}
		if commands == 0 {
			t.Fatal("found no commands")
		}
	})
}
