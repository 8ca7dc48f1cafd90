// Package bytecode walks the instructions of a method.
package bytecode

import (
	"encoding/binary"
	"iter"
)

const (
	opIinc            = 0x84
	opTableSwitch     = 0xaa
	opLookupSwitch    = 0xab
	opIreturn         = 0xac
	opReturn          = 0xb1
	opInvokeVirtual   = 0xb6
	opInvokeStatic    = 0xb8
	opInvokeInterface = 0xb9
	opMonitorEnter    = 0xc2
	opWide            = 0xc4
)

// Instruction is one instruction with its operands.
type Instruction struct {
	Index int64
	Bytes []byte
}

// Returns reports the instructions that leave a method normally.
func (i Instruction) Returns() bool { return i.Bytes[0] >= opIreturn && i.Bytes[0] <= opReturn }

// Locks reports the instruction that begins a synchronized block.
func (i Instruction) Locks() bool { return i.Bytes[0] == opMonitorEnter }

// Callee returns the constant-pool index of the method that the instruction calls. invokedynamic has none.
func (i Instruction) Callee() (poolIndex int, calls bool) {
	if i.Bytes[0] < opInvokeVirtual || i.Bytes[0] > opInvokeInterface {
		return 0, false
	}
	return int(binary.BigEndian.Uint16(i.Bytes[1:])), true
}

// StaticCallee is Callee for static methods alone.
func (i Instruction) StaticCallee() (poolIndex int, calls bool) {
	poolIndex, _ = i.Callee()
	return poolIndex, i.Bytes[0] == opInvokeStatic
}

// TakesOperands reports an instruction that uses what earlier ones left on the stack, and so cannot begin a statement.
// It is false for a static call, where the callee's parameters decide.
func (i Instruction) TakesOperands() bool {
	switch op := i.Bytes[0]; {
	case op >= 0x2e && op < opIinc: // array loads, stores, stack shuffles, arithmetic
		return true
	case op > opIinc && op <= 0xa6: // conversions, comparisons, conditional branches
		return true
	case op >= opIreturn && op < opReturn, op == 0xb3: // putstatic
		return true
	default: // fields of objects, calls, new arrays, athrow, casts, monitors
		return op >= 0xb4 && op <= 0xc3 && op != opInvokeStatic && op != 0xbb
	}
}

// Branch returns where a goto or an if leads.
func (i Instruction) Branch() (to int64, conditional, branches bool) {
	const opGoto, opGotoWide = 0xa7, 0xc8
	switch op := i.Bytes[0]; {
	case op == opGotoWide:
		return i.Index + int64(int32(binary.BigEndian.Uint32(i.Bytes[1:]))), false, true
	case op >= 0x99 && op <= opGoto, op == 0xc6, op == 0xc7:
		return i.Index + int64(int16(binary.BigEndian.Uint16(i.Bytes[1:]))), op != opGoto, true
	}
	return 0, false, false
}

// Rethrows reports whether the exception handler at an index always ends by throwing what it caught,
// as those of finally, synchronized and try-with-resources do.
func Rethrows(code []byte, handler int64) bool {
	const astore, astore0, aload, aload0, athrow = 0x3a, 0x4b, 0x19, 0x2a, 0xbf
	caught, loaded, furthest := -1, false, handler
	for i := range Instructions(code) {
		to, _, _ := i.Branch()
		switch op := i.Bytes[0]; {
		case i.Index < handler:
		case i.Index == handler:
			if caught = i.slot(astore, astore0); caught < 0 {
				return false
			}
		case op == athrow && loaded:
			return furthest < i.Index
		case i.Returns() || op == opTableSwitch || op == opLookupSwitch || i.slot(astore, astore0) == caught || to > 0 && to < handler:
			return false
		default:
			loaded, furthest = i.slot(aload, aload0) == caught, max(furthest, to)
		}
	}
	return false
}

// slot returns the variable of an instruction that has a general form and four short ones, or -1 for any other.
func (i Instruction) slot(general, first byte) int {
	switch op := i.Bytes[0]; {
	case op == general:
		return int(i.Bytes[1])
	case op >= first && op < first+4:
		return int(op - first)
	}
	return -1
}

// Instructions yields a method's instructions in order. It ends early at one that is cut short.
func Instructions(code []byte) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for at := 0; at < len(code); {
			size := sizeAt(code, at)
			if size < 1 || size > int64(len(code)-at) || !yield(Instruction{int64(at), code[at : at+int(size)]}) {
				return
			}
			at += int(size)
		}
	}
}

func sizeAt(code []byte, at int) int64 {
	switch op := code[at]; {
	case op == opTableSwitch || op == opLookupSwitch:
		return switchSize(code, at)
	case op == opWide && at+1 < len(code) && code[at+1] == opIinc:
		return 6
	case op == opWide, op == 0xc5: // multianewarray
		return 4
	case op == opInvokeInterface, op == 0xba, op == 0xc8, op == 0xc9: // invokedynamic, goto_w, jsr_w
		return 5
	case op == 0x10, op == 0x12, op >= 0x15 && op <= 0x19, op >= 0x36 && op <= 0x3a, op == 0xa9, op == 0xbc: // bipush, ldc, loads, stores, ret, newarray
		return 2
	case op == 0x11, op == 0x13, op == 0x14, op == opIinc, op >= 0x99 && op <= 0xa8, op == 0xc6, op == 0xc7: // sipush, wide constants, branches
		return 3
	case op >= 0xb2 && op <= 0xb8, op == 0xbb, op == 0xbd, op == 0xc0, op == 0xc1: // fields, calls, types
		return 3
	}
	return 1
}

// A switch's operands start at the next multiple of four, with its default branch.
func switchSize(code []byte, at int) int64 {
	operands := (at + 4) &^ 3
	word := func(n int) int64 {
		if from := operands + 4*n; from+4 <= len(code) {
			return int64(int32(binary.BigEndian.Uint32(code[from:])))
		}
		return 0
	}
	if code[at] == opTableSwitch {
		return int64(operands-at) + 12 + 4*max(0, word(2)-word(1)+1)
	}
	return int64(operands-at) + 8 + 8*max(0, word(1))
}
