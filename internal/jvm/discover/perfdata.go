package discover

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"
)

const (
	perfMagic       = 0xcafec0c0
	perfHeaderBytes = 32
	perfEntryBytes  = 20
	// maxPerfString is where HotSpot cuts the strings that it records.
	maxPerfString = 1024
)

// perfData is what HotSpot says of itself in hsperfdata_USER/PID.
// A JVM that waits in suspend=y may not have recorded its command and options yet.
type perfData struct {
	command    string // the main class and its arguments
	options    string
	attachable bool
	started    time.Time
}

// parsePerfData returns what it could read: the JVM may be writing the file, or have died doing so.
func parsePerfData(data []byte) (perf perfData) {
	if len(data) < perfHeaderBytes || binary.BigEndian.Uint32(data) != perfMagic {
		return perf
	}
	var order binary.ByteOrder = binary.BigEndian
	if data[4] == 1 {
		order = binary.LittleEndian
	}
	from := func(b []byte, offset uint32) []byte { return b[min(uint64(offset), uint64(len(b))):] }
	rest := from(data, order.Uint32(data[24:]))
	for count := order.Uint32(data[28:]); count > 0 && len(rest) >= perfEntryBytes; count-- {
		size := order.Uint32(rest)
		if size < perfEntryBytes || uint64(size) > uint64(len(rest)) {
			break
		}
		entry := rest[:size]
		rest = rest[size:]
		value := from(entry, order.Uint32(entry[16:]))
		switch cString(from(entry, order.Uint32(entry[4:]))) {
		case "sun.rt.javaCommand":
			perf.command = cString(value)
		case "java.rt.vmArgs":
			perf.options = cString(value)
		case "sun.rt.jvmCapabilities":
			perf.attachable = strings.HasPrefix(cString(value), "1")
		case "sun.rt.createVmBeginTime":
			if len(value) >= 8 && order.Uint64(value) != 0 {
				perf.started = time.UnixMilli(int64(order.Uint64(value)))
			}
		}
	}
	return perf
}

func cString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}
