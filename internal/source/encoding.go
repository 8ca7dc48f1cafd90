package source

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// maxSettingsBytes is how far into a build or settings file the name of an encoding may be.
const maxSettingsBytes = 1 << 20

// Content is the text of a source file.
type Content struct {
	// Text is UTF-8, with U+FFFD for bytes of an unknown encoding.
	Text string
	// Converted says that Text is not what the file holds, byte for byte.
	Converted bool
	// Unreadable is set when such bytes are outside comments. It names their line, and what to do.
	Unreadable error
}

// Load reads a file in the encoding that it, or its project, declares.
func Load(path string) (Content, error) {
	data, err := readWhole(path)
	if err != nil {
		return Content{}, err
	}
	text := decode(path, data)
	content := Content{Text: strings.ToValidUTF8(text, "\uFFFD")}
	if content.Converted = content.Text != string(data); content.Text == text {
		return content, nil
	}
	for _, token := range (&Text{kotlin: IsKotlin(path)}).tokenize(text) {
		if !utf8.ValidString(token.text) {
			content.Unreadable = fmt.Errorf("line %d of %s is not UTF-8, and its project names no other encoding; save it as UTF-8, "+
				`or name its encoding in the build file or as "files.encoding" in .vscode/settings.json`, token.line, path)
			break
		}
	}
	return content, nil
}

// Lines splits the text where compilers do.
func (c Content) Lines() []string {
	return strings.Split(strings.TrimSuffix(unifyLineEnds(c.Text), "\n"), "\n")
}

func unifyLineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func readWhole(path string) ([]byte, error) {
	data, err := readStart(path, maxFileBytes+1)
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MB", path, maxFileBytes>>20)
	}
	return data, err
}

// decode converts what is not UTF-8 from the encoding that the project of path names. It guesses none, so without
// one the bytes stay.
func decode(path string, data []byte) string {
	text := decodeUnicode(data)
	if utf8.ValidString(text) {
		return text
	}
	if declared := declaredEncoding(path); declared != nil {
		text, _ = declared.NewDecoder().String(text) // bad bytes become U+FFFD
	}
	return text
}

// decodeUnicode converts UTF-16, known by its mark or by the zero half of a first ASCII character.
func decodeUnicode(data []byte) string {
	if len(data) >= 2 {
		little := bytes.HasPrefix(data, []byte{0xff, 0xfe}) || data[1] == 0
		if big := bytes.HasPrefix(data, []byte{0xfe, 0xff}) || data[0] == 0; big || little {
			order := unicode.BigEndian
			if little {
				order = unicode.LittleEndian
			}
			data, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data) // bad units become U+FFFD
		}
	}
	return strings.TrimPrefix(string(data), "\ufeff")
}

// declaredEncoding returns the nearest legacy encoding that a build or an editor is told above a file, or nil.
func declaredEncoding(path string) encoding.Encoding {
	const gradle = `(?m)^[^/\n]*\bencoding\s*=\s*['"]([\w-]+)`
	settings := []struct{ file, pattern string }{
		{"pom.xml", `<project\.build\.sourceEncoding>\s*([\w-]+)`},
		{"pom.xml", `<encoding>\s*([\w-]+)`},
		{"build.gradle", gradle},
		{"build.gradle.kts", gradle},
		{".vscode/settings.json", `(?m)^[^/\n]*"files\.encoding"\s*:\s*"([\w-]+)`},
		{".settings/org.eclipse.core.resources.prefs", `encoding/<project>=([\w-]+)`},
		{".editorconfig", `(?m)^\s*charset\s*=\s*(latin1)`},
	}
	for dir := path; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		for _, setting := range settings {
			data, err := readStart(filepath.Join(dir, setting.file), maxSettingsBytes)
			if err != nil {
				continue
			}
			for _, match := range regexp.MustCompile(setting.pattern).FindAllStringSubmatch(decodeUnicode(data), -1) {
				if found := legacyEncoding(match[1]); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// legacyEncoding also knows the names that only VS Code and Java use.
func legacyEncoding(name string) encoding.Encoding {
	name = strings.NewReplacer(
		"shiftjis", "sjis", "cp932", "sjis", "windows12", "cp12", "eucjp", "euc-jp", "euc_", "euc-", "euckr", "euc-kr",
		"ms949", "euc-kr", "cp949", "euc-kr", "ms936", "gbk", "cp936", "gbk", "ms950", "big5", "cp950", "big5",
		"big5hkscs", "big5", "koi8r", "koi8-r", "koi8u", "koi8-u", "iso8859_", "iso-8859-",
	).Replace(strings.ToLower(name))
	found, _ := htmlindex.Get(name)
	if strings.HasPrefix(name, "utf") || strings.Contains(name, "ascii") || found == encoding.Replacement {
		return nil
	}
	return found
}

// hidesPunctuation reports a token that the lexer may have misread: in GBK and Shift-JIS, the second byte of a
// character can be a backslash or a brace.
func hidesPunctuation(tokens []token) bool {
	for i, token := range tokens {
		if utf8.ValidString(token.text) {
			continue
		}
		if strings.Contains(token.text, `\`) ||
			token.text[len(token.text)-1] >= utf8.RuneSelf && i+1 < len(tokens) && strings.ContainsAny(tokens[i+1].text, "{}") {
			return true
		}
	}
	return false
}
