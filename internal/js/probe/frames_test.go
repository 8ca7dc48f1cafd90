//go:build all

package probe

import (
	"strings"
	"testing"
)

// Node.js crashes when it has read all but the last few bytes of a WebSocket frame, and it reads 64 KB at a time.
func TestLongMessagesLeaveNodeAlive(t *testing.T) {
	p := start(t, "node")
	for length := 64<<10 - 128; length < 64<<10; length += 2 {
		if got := p.run("1" + strings.Repeat(" ", length)); got != "1" {
			t.Fatalf("a message with %d bytes gave %q", length, got)
		}
	}
}
