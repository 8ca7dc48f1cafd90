package launch

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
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
