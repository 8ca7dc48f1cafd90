package jdwp

// Text is a string, or its start.
type Text struct {
	Value  string
	Length int  // of the whole string, in UTF-16 units, as String.length() counts
	Cut    bool // Value is not the whole string
}

// textLimit tells the reader how much of a string to keep, and learns what it dropped.
type textLimit struct {
	maxBytes     int
	droppedBytes int
	droppedUnits int
}

// StringValue reads the whole characters in the first maxBytes bytes of a string, up to [MaxPacket].
// The command has no range, so the JVM sends all of it: the rest costs time but no memory here.
func (c *Conn) StringValue(id ObjectID, maxBytes int) *Call[Text] {
	limit := &textLimit{maxBytes: min(max(maxBytes, 0), MaxPacket)}
	call := &Call[Text]{decode: limit.decode}
	call.reply.text = limit
	c.queue(c.begin(setString, 1).object(id), &call.reply)
	return call
}

func (l *textLimit) decode(d *decoder) Text {
	size := d.int()
	if size != len(d.rest)+l.droppedBytes {
		d.fail("a string of %d bytes in %d", size, len(d.rest)+l.droppedBytes)
	}
	value, used := normalize(d.rest, l.maxBytes)
	return Text{Value: value, Length: countUnits(d.rest) + l.droppedUnits, Cut: used < size}
}
