package launch

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FindEncoding looks up Spec.Encoding. The web's labels come second, for Java's names such as Cp1252 and MS932.
func FindEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	if found, _ := ianaindex.IANA.Encoding(name); found != nil {
		return found, nil
	}
	if found, _ := htmlindex.Get(name); found != nil && found != encoding.Replacement {
		return found, nil
	}
	return nil, fmt.Errorf("the encoding %.80q is not known; give a name such as UTF-8, GBK, Shift_JIS or windows-1252", name)
}

// readText reads a file that a person has saved: with any byte order mark, and any kind of line end.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if err == nil && strings.Contains(text, "\x00") {
		err = fmt.Errorf("%s has zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8", path)
	}
	return text, err
}
