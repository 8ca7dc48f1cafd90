package jdwp

// Slot names a variable to read.
type Slot struct {
	Index int
	Tag   Tag // the first byte of the variable's signature
}

// SlotValue is a value to store in a variable.
type SlotValue struct {
	Index int
	Value Value
}

// FrameValues reads variables of a frame. One bad slot fails them all.
func (c *Conn) FrameValues(thread ThreadID, frame FrameID, slots []Slot) *Call[[]Value] {
	e := c.begin(setFrame, 1).thread(thread).frame(frame).int(len(slots))
	for _, slot := range slots {
		e.int(slot.Index).byte(byte(slot.Tag))
	}
	return send(c, e, valuesFor(len(slots)))
}

// SetFrameValues writes variables of a frame.
func (c *Conn) SetFrameValues(thread ThreadID, frame FrameID, values []SlotValue) *Call[struct{}] {
	e := c.begin(setFrame, 2).thread(thread).frame(frame).int(len(values))
	for _, v := range values {
		e.int(v.Index).value(v.Value)
	}
	return sendEmpty(c, e)
}

// ThisObject returns a frame's "this", which is null in a static or native method.
func (c *Conn) ThisObject(thread ThreadID, frame FrameID) *Call[Value] {
	return send(c, c.begin(setFrame, 3).thread(thread).frame(frame), (*decoder).value)
}

// PopFrames pops a frame and all above it, and leaves the caller about to make the call again.
// It ends the thread's frame ids.
func (c *Conn) PopFrames(thread ThreadID, frame FrameID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setFrame, 4).thread(thread).frame(frame))
}
