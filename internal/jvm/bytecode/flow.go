package bytecode

import "encoding/binary"

const (
	opIfEq      = 0x99
	opGoto      = 0xa7
	opThrow     = 0xbf
	opIfNull    = 0xc6
	opIfNonNull = 0xc7
)

// RunsOn reports whether the next instruction can follow this one without a jump.
func (i Instruction) RunsOn() bool {
	op := i.Bytes[0]
	return op != opGoto && op != opThrow && op != opTableSwitch && op != opLookupSwitch && !i.Returns()
}

// Jump returns where a goto or a conditional branch leads.
func (i Instruction) Jump() (index int64, jumps bool) {
	if op := i.Bytes[0]; (op < opIfEq || op > opGoto) && op != opIfNull && op != opIfNonNull {
		return 0, false
	}
	return i.Index + int64(int16(binary.BigEndian.Uint16(i.Bytes[1:]))), true
}
