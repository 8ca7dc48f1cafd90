package source

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// maxHeaderBytes is how far into a file the package declaration may be.
const maxHeaderBytes = 256 << 10

var unicodeEscape = regexp.MustCompile(`\\u+[0-9a-fA-F]{4}`)

// Package returns the package that a Java or Kotlin file declares, or "" for the default package.
func Package(path string) (name string, err error) {
	data, err := readStart(path, maxHeaderBytes)
	if err != nil {
		return "", err
	}
	return packageIn(path, data)
}

// Imports returns what a Java or Kotlin file imports, such as "java.util.*" or "static a.B.c". It is nil only with
// an error. What Kotlin imports under another name is left out.
func Imports(path string) ([]string, error) {
	data, err := readStart(path, maxHeaderBytes)
	if err != nil {
		return nil, err
	}
	header := &lexer{rest: decode(path, data), kotlin: IsKotlin(path)}
	header.packageName()
	return header.imports(), nil
}

func readStart(path string, limit int64) ([]byte, error) {
	// Opening a pipe can block for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func packageIn(path string, data []byte) (string, error) {
	header := &lexer{rest: decode(path, data), kotlin: IsKotlin(path)}
	name, ok := header.packageName()
	if header.rest == "" && len(data) == maxHeaderBytes {
		return "", fmt.Errorf("cannot tell the package of %s from its first %d KB", path, maxHeaderBytes>>10)
	}
	if !ok {
		return "", fmt.Errorf("%s has a package declaration with no valid name", path)
	}
	if !utf8.ValidString(name) {
		name = packageOfFolders(name, filepath.Dir(path))
	}
	return name, nil
}

// packageOfFolders reads a package's name in an unknown encoding from the folders that spell it.
// Where they do not, it takes the commonest encoding.
func packageOfFolders(name, dir string) string {
	parts := strings.Split(name, ".")
	for i, part := range slices.Backward(parts) {
		folder := norm.NFC.String(filepath.Base(dir))
		dir = filepath.Dir(dir)
		switch {
		case utf8.ValidString(part):
		case utf8.RuneCountInString(folder) < len(folder):
			parts[i] = folder
		default:
			parts[i], _ = charmap.Windows1252.NewDecoder().String(part)
		}
	}
	return strings.Join(parts, ".")
}

// IsKotlin judges a file by its name.
func IsKotlin(path string) bool {
	ext := filepath.Ext(path)
	return ext == ".kt" || ext == ".kts"
}

// lexer reads Java or Kotlin, as far as a debugger needs to.
type lexer struct {
	rest   string
	kotlin bool
}

func (l *lexer) packageName() (name string, ok bool) {
	if l.take("#!") {
		l.skipLine()
	}
	for l.takeToken("@") {
		l.dottedName()
		if l.takeToken(":") { // Kotlin's @file:Name and @file:[A B]
			l.dottedName()
		}
		l.skipBrackets()
	}
	if !l.takeWord("package") {
		return "", true
	}
	name, ok = l.dottedName()
	return unicodeEscape.ReplaceAllStringFunc(name, func(escape string) string {
		code, _ := strconv.ParseUint(escape[len(escape)-4:], 16, 16)
		return string(rune(code))
	}), ok
}

func (l *lexer) imports() []string {
	imports := []string{}
	for {
		for l.takeToken(";") {
			continue
		}
		if !l.takeWord("import") {
			return imports
		}
		name := ""
		if !l.kotlin && l.takeWord("static") {
			name = "static "
		}
		module := !l.kotlin && l.takeModule()
		for name += l.word(); l.takeToken("."); {
			if l.takeToken("*") {
				name += ".*"
			} else {
				name += "." + l.word()
			}
		}
		if l.kotlin && l.takeWord("as") {
			l.word()
		} else if !module {
			imports = append(imports, name)
		}
	}
}

// takeModule tells "import module a.b" from the import of a package that is called module.
func (l *lexer) takeModule() bool {
	before := l.rest
	if l.takeWord("module") && !l.takeToken(".") {
		return true
	}
	l.rest = before
	return false
}

func (l *lexer) takeWord(word string) bool {
	before := l.rest
	if l.word() == word {
		return true
	}
	l.rest = before
	return false
}

func (l *lexer) dottedName() (name string, ok bool) {
	var parts []string
	for more := true; more; more = l.takeToken(".") {
		word := l.word()
		if word == "" {
			return "", false
		}
		parts = append(parts, word)
	}
	return strings.Join(parts, "."), true
}

func (l *lexer) word() (word string) {
	if l.takeToken("`") {
		word, l.rest, _ = strings.Cut(l.rest, "`")
		return word
	}
	rest := strings.TrimLeftFunc(l.rest, func(r rune) bool {
		return r >= utf8.RuneSelf || r == '_' || r == '$' || r == '\\' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})
	word, l.rest = l.rest[:len(l.rest)-len(rest)], rest
	return word
}

// skipBrackets skips an annotation's arguments, if it has any.
func (l *lexer) skipBrackets() {
	if !l.takeToken("(") && !l.take("[") {
		return
	}
	for depth := 1; depth > 0; {
		switch {
		case l.takeToken("(") || l.take("["):
			depth++
		case l.take(")") || l.take("]"):
			depth--
		case l.take(`"""`):
			l.skipQuoted(`"""`, !l.kotlin)
		case l.take(`"`):
			l.skipQuoted(`"`, true)
		case l.take(`'`):
			l.skipQuoted(`'`, true)
		case l.rest == "":
			return
		default:
			l.skipByte()
		}
	}
}

func (l *lexer) skipQuoted(end string, escapes bool) {
	for l.rest != "" && !l.take(end) {
		if escapes {
			l.take(`\`)
		}
		l.skipByte()
	}
}

// takeToken skips space and comments, then takes text if it comes next.
func (l *lexer) takeToken(text string) bool {
	for {
		l.rest = strings.TrimLeft(l.rest, " \t\r\n\f")
		switch {
		case l.take("//"):
			l.skipLine()
		case l.take("/*"):
			l.skipComment()
		default:
			return l.take(text)
		}
	}
}

func (l *lexer) skipComment() {
	for depth := 1; depth > 0 && l.rest != ""; {
		switch {
		case l.take("*/"):
			depth--
		case l.kotlin && l.take("/*"): // Kotlin's comments nest and Java's do not
			depth++
		default:
			l.skipByte()
		}
	}
}

func (l *lexer) skipLine() {
	l.rest = strings.TrimLeftFunc(l.rest, func(r rune) bool { return r != '\n' && r != '\r' })
}

func (l *lexer) skipByte() { l.rest = l.rest[min(1, len(l.rest)):] }

func (l *lexer) take(text string) (ok bool) {
	l.rest, ok = strings.CutPrefix(l.rest, text)
	return ok
}
