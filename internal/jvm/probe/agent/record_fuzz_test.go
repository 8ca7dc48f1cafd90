package agent

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/tandem-debug/tandem/jdwp"
)

// FuzzLane reads bytes as the records in a lane of the buffer, which the debugged program could overwrite.
func FuzzLane(f *testing.F) {
	record := func(refs, nameUnits, place int32) []byte {
		data, _ := binary.Append(nil, binary.BigEndian, struct {
			Size                    int32
			Ticket                  int64
			Refs, NameUnits, Number int32
			Pass, Match, Millis     int64
			Place, Body             int32
		}{Size: ringHeader + siteHeader + 4, Refs: refs, NameUnits: nameUnits, Place: place})
		return data
	}
	f.Add(record(1, 1, 0))
	f.Add(append(record(0, -1, 1), record(2, -1, 9)...))
	f.Add(record(-1, -2, 0))
	f.Add(record(0, -1, 7))
	f.Fuzz(func(t *testing.T, data []byte) {
		rt := &Runtime{programs: map[int32]*version{0: {program: &Program{}}}}
		var l lane
		records, err := rt.parse(nil, &l, data, []jdwp.Value{jdwp.ObjectValue(1), jdwp.ObjectValue(2)}, math.MaxInt64)
		if err == nil && int(l.bytes) > len(data) {
			t.Errorf("read %d of %d bytes", l.bytes, len(data))
		}
		for _, record := range records {
			for in := record.Input(); in.Len() > 0; {
				in.Text()
				in.Ref()
			}
		}
	})
}
