package launch

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// A Windows program gets one line, and splits it into arguments itself. These limits are in UTF-16 units.
const (
	maxProgramLine = 32766
	maxBatchLine   = 8191
)

// windowsLine returns the line that starts the program at path with args. A batch file such as mvn.cmd can be run
// only by cmd.exe, which must then be started in its place.
func windowsLine(path string, args []string) (line string, isBatch bool, err error) {
	limit, lower := maxProgramLine, strings.ToLower(path)
	if isBatch = strings.HasSuffix(lower, ".bat") || strings.HasSuffix(lower, ".cmd"); isBatch {
		limit = maxBatchLine
		line, err = batchLine(path, args)
	} else {
		line = programLine(path, args)
	}
	if length := len(utf16.Encode([]rune(line))); length > limit {
		err = fmt.Errorf("its command line has %d characters, and Windows takes %d; move arguments into a file", length, limit)
	}
	return line, isBatch, err
}

// programLine also quotes wildcards, which java.exe would otherwise replace with the names of files.
func programLine(path string, args []string) string {
	words := []string{`"` + path + `"`}
	for _, arg := range args {
		if arg == "" || strings.ContainsAny(arg, " \t\r\n\"*?") {
			arg = quoteWindows(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// batchLine quotes all but plain words, so that cmd.exe sees no operator. It refuses what acts inside quotes too:
// an escape for that would last through one reading of the line, and a script may have it read again.
func batchLine(path string, args []string) (string, error) {
	const unquotable = "\"%\r\n"
	if strings.ContainsAny(path, unquotable) {
		return "", fmt.Errorf("it is a batch file, and cmd.exe would interpret the %% in its path %s; move it", path)
	}
	words := []string{`"` + path + `"`}
	for i, arg := range args {
		if at := strings.IndexAny(arg, unquotable); at >= 0 {
			return "", fmt.Errorf("it is a batch file, and cmd.exe would interpret the %q in argument %d; "+
				"pass that value in the environment or in a file, or launch java itself", arg[at], i+1)
		}
		if arg == "" || strings.ContainsFunc(arg, needsBatchQuotes) {
			arg = quoteWindows(arg)
		}
		words = append(words, arg)
	}
	// No AutoRun commands, no !variables!, and only the outer pair of quotes is taken off.
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

func needsBatchQuotes(char rune) bool {
	return char > unicode.MaxASCII || !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune(`-_.:/\+@`, char)
}

// quoteWindows follows the C runtime, for which backslashes are special only before a quote.
func quoteWindows(arg string) string {
	quoted, backslashes := []byte{'"'}, 0
	for _, char := range []byte(arg) {
		if char == '"' {
			quoted = append(quoted, strings.Repeat(`\`, backslashes+1)...)
		}
		if backslashes++; char != '\\' {
			backslashes = 0
		}
		quoted = append(quoted, char)
	}
	return string(quoted) + strings.Repeat(`\`, backslashes) + `"`
}
