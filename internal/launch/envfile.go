package launch

import (
	"fmt"
	"os"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxEnvFile = 1 << 20

// ReadEnvFile reads a file of NAME=value lines, with any byte order mark and either kind of line end.
// Outside single quotes, $NAME stands for an earlier value of the same file.
func ReadEnvFile(path string) (map[string]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the env file: %w", err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return nil, fmt.Errorf("the env file %s must be a plain file of at most %d bytes", path, maxEnvFile)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the env file: %w", err)
	}
	env, err := godotenv.UnmarshalBytes(text)
	// The parser's messages quote the file, secrets and all, so they are not passed on.
	if err != nil && strings.HasPrefix(err.Error(), "unterminated") {
		return nil, fmt.Errorf("the env file %s has a quote that is never closed", path)
	}
	if _, nameless := env[""]; err != nil || nameless {
		return nil, fmt.Errorf("the env file %s has a line that is not NAME=value; names take letters, digits, '_' and '.'", path)
	}
	return env, nil
}
