package record

import (
	"encoding/json"
	"fmt"
)

// Limits on one message from a program.
const (
	MaxBytes = 32 << 20
	// maxNesting leaves room for the deepest value that capture.Limits allows, at two levels for each of its own.
	maxNesting = 160
)

// Decode reads a message from a program.
func Decode(data []byte, into any) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("the program sent %d MB at once, and the limit is %d; lower the limits on values", len(data)>>20, MaxBytes>>20)
	}
	if nesting(data) > maxNesting {
		return fmt.Errorf("the program sent a value that is nested more than %d deep", maxNesting)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("the program sent what no probe would: %w", err)
	}
	return nil
}

func nesting(data []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}
