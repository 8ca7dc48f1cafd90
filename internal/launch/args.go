package launch

import (
	"fmt"
	"runtime"
	"strings"
)

const blanks = " \t\r\n"

// SplitArgs splits the string form of launch.json's args and vmArgs. Blanks separate arguments, double quotes group,
// and \" is a quote. Except on Windows, single quotes group too, and a backslash outside quotes also escapes a blank or
// a single quote. Any other backslash stays, so Windows paths need no doubling. Nothing is expanded.
func SplitArgs(text string) ([]string, error) { return splitArgs(text, runtime.GOOS != "windows") }

func splitArgs(text string, unix bool) ([]string, error) {
	var (
		args  []string
		arg   strings.Builder
		begun bool // an empty pair of quotes is an argument too
		quote byte
	)
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quote == 0 && strings.IndexByte(blanks, c) >= 0:
			if begun {
				args = append(args, arg.String())
			}
			arg.Reset()
			begun = false
			continue
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || unix && c == '\''):
			quote = c
		case c == '\\' && quote != '\'':
			escapable := `"`
			if unix && quote == 0 {
				escapable += "'" + blanks
			}
			meant, used := unescape(text[i:], escapable)
			arg.WriteString(meant)
			i += used - 1
		default:
			arg.WriteByte(c)
		}
		begun = true
	}
	if quote != 0 {
		return nil, fmt.Errorf("argument %d opens a %c quote that is never closed; close it, or give the arguments as an array",
			len(args)+1, quote)
	}
	if begun {
		args = append(args, arg.String())
	}
	return args, nil
}

// unescape reads the run of backslashes that text starts with. Only before an escapable character does each pair
// stand for one, and an odd one out for that character.
func unescape(text, escapable string) (meant string, used int) {
	run := len(text) - len(strings.TrimLeft(text, `\`))
	switch {
	case run == len(text) || strings.IndexByte(escapable, text[run]) < 0:
		return text[:run], run
	case run%2 == 0:
		return text[:run/2], run
	default:
		return text[:run/2] + text[run:run+1], run + 1
	}
}
