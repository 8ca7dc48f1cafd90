package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxEnvFile bounds the file, and what its references add to its values.
	maxEnvFile = 1 << 20
	envBlanks  = " \t\u00a0"
)

// ReadEnvFile reads a file of NAME=value lines. Its errors quote nothing of the file, which holds secrets.
//
// The dotenv libraries for Go drop what follows a $ in a password and the backslashes of a quoted Windows path.
// Here a value changes only by an escape in double quotes, or by a reference to an earlier name of the same file.
func ReadEnvFile(path string) (map[string]string, error) {
	info, err := os.Stat(path)
	if slashed := filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); err != nil && slashed != path {
		path = slashed
		info, err = os.Stat(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the env file: %w", err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return nil, fmt.Errorf("the env file %s must be a plain file of at most %d bytes", path, maxEnvFile)
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the env file: %w", err)
	}
	file := envParser{rest: text, env: map[string]string{}}
	for file.rest != "" {
		before := file.rest
		if err := file.statement(); err != nil {
			return nil, fmt.Errorf("line %d of the env file %s %w", 1+strings.Count(text[:len(text)-len(before)], "\n"), path, err)
		}
	}
	return file.env, nil
}

type envParser struct {
	rest  string
	env   map[string]string
	added int // bytes, by references
}

// statement reads a line, or several if a quoted value goes on.
func (p *envParser) statement() error {
	p.rest = strings.TrimLeft(p.rest, envBlanks)
	line, after, _ := strings.Cut(p.rest, "\n")
	if line == "" || line[0] == '#' {
		p.rest = after
		return nil
	}
	end := strings.IndexAny(line, "=:")
	words := strings.Fields(line[:max(end, 0)])
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if len(words) != 1 || strings.ContainsFunc(words[0], func(r rune) bool { return !inEnvName(r) && r != '.' && r != '-' }) {
		return errors.New("is not NAME=value; names take letters, digits, '_', '.' and '-'")
	}
	p.rest = p.rest[end+1:]
	value, err := p.value()
	switch {
	case err != nil:
		return err
	case !utf8.ValidString(value):
		return errors.New("has a character that is not UTF-8; save the file as UTF-8")
	case p.added > maxEnvFile:
		return fmt.Errorf("makes the values longer than %d bytes", maxEnvFile)
	}
	p.env[words[0]] = value
	return nil
}

func (p *envParser) value() (string, error) {
	text := strings.TrimLeft(p.rest, envBlanks)
	if text == "" || text[0] != '"' && text[0] != '\'' {
		text, p.rest, _ = strings.Cut(p.rest, "\n")
		for _, comment := range []string{" #", "\t#"} {
			text, _, _ = strings.Cut(text, comment)
		}
		return p.expand(strings.Trim(text, envBlanks), false), nil
	}
	quote, text := text[0], text[1:]
	escapes := quote == '"' && !hasPlainBackslashes(text)
	end := 0
	for ; end < len(text) && text[end] != quote; end++ {
		if escapes && text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return "", errors.New("has a quote that is never closed")
	}
	var tail string
	tail, p.rest, _ = strings.Cut(text[end+1:], "\n")
	if tail = strings.TrimLeft(tail, envBlanks); tail != "" && tail[0] != '#' {
		return "", errors.New("has text after its closing quote; put the whole value in one pair of quotes")
	}
	if quote == '\'' {
		return text[:end], nil
	}
	return p.expand(text[:end], escapes), nil
}

// hasPlainBackslashes knows a Windows path whose backslashes were not doubled: C:\new, .\new, ..\new or \\host\new.
func hasPlainBackslashes(text string) bool {
	first, rest, found := strings.Cut(text, `\`)
	if first == "" {
		rest, found = strings.CutPrefix(rest, `\`)
	}
	isDrive := len(first) == 2 && first[1] == ':' && unicode.IsLetter(rune(first[0]))
	if first == "" && strings.HasPrefix(rest, `"`) { // one backslash, escaped
		return false
	}
	return found && (isDrive || first == "" || first == "." || first == "..") && !strings.HasPrefix(rest, `\`)
}

func (p *envParser) expand(text string, escapes bool) string {
	var value strings.Builder
	for text != "" && p.added <= maxEnvFile {
		meant, used := text[:1], 1
		if text[0] == '$' {
			if earlier, length := p.reference(text); length > 0 {
				meant, used = earlier, length
				p.added += len(earlier)
			}
		} else if escapes && text[0] == '\\' && len(text) > 1 {
			if at := strings.IndexByte(`nr"\$`, text[1]); at >= 0 {
				meant, used = "\n\r\"\\$"[at:at+1], 2
			}
		}
		value.WriteString(meant)
		text = text[used:]
	}
	return value.String()
}

// reference reads the $NAME or ${NAME} that text starts with. The length is zero unless the file has set that name.
func (p *envParser) reference(text string) (value string, length int) {
	name, braced := strings.CutPrefix(text[1:], "{")
	rest := strings.TrimLeftFunc(name, inEnvName)
	value, known := p.env[name[:len(name)-len(rest)]]
	if braced {
		rest, braced = strings.CutPrefix(rest, "}")
		known = known && braced
	}
	if !known {
		return "", 0
	}
	return value, len(text) - len(rest)
}

func inEnvName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
