package sourcemap

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// Fetch gets a map from an http or https URL. It decides which servers may be asked, and should read no more than MaxSize.
type Fetch func(url string) ([]byte, error)

// Load reads the map that a script refers to. The script's address is a URL or an absolute path. With a nil fetch,
// only inline maps and files are read.
func Load(scriptURL, reference string, fetch Fetch) (*Map, error) {
	if scheme(reference) == "data" {
		data, err := decodeDataURL(reference)
		if err != nil {
			return nil, fmt.Errorf("the inline source map is damaged: %w", err)
		}
		return Parse(data, scriptURL)
	}
	scriptURL = asURL(scriptURL)
	address := resolve(scriptURL, reference)
	var data []byte
	var err error
	switch paths := spellings(scriptURL, reference); {
	case isWeb(address) && fetch != nil:
		data, err = fetch(address)
	case len(paths) == 0:
		err = errors.New("it is not a local file; build with inline source maps")
	case isWeb(scriptURL):
		err = errors.New("a script from a server may not name a local file")
	default:
		path := firstFile(paths)
		if path == "" {
			path = paths[0]
		}
		address = FileURL(path)
		data, err = readFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the source map %.300q: %w", address, err)
	}
	return Parse(data, address)
}

// Reference returns the address in a script's last sourceMappingURL comment, or "". Only comments may follow it,
// so that one in a string, as a compiler has them, is not taken.
func Reference(script string) string {
	for script != "" {
		start := strings.LastIndexAny(script, "\r\n") + 1
		line := strings.TrimSpace(script[start:])
		if address, ok := referenceIn(line); ok {
			return address
		}
		if line != "" && !strings.HasPrefix(line, "//") && (!strings.HasPrefix(line, "/*") || !strings.HasSuffix(line, "*/")) {
			break
		}
		script = script[:max(start-1, 0)]
	}
	return ""
}

func referenceIn(line string) (address string, ok bool) {
	const key = "sourceMappingURL="
	at := strings.LastIndex(line, key)
	if at < 0 {
		return "", false
	}
	address = line[at+len(key):]
	switch before := strings.TrimRight(line[:at], " \t"); before[max(len(before)-3, 0):] {
	case "//#", "//@":
	case "/*#", "/*@":
		address = strings.TrimSuffix(address, "*/")
	default:
		return "", false
	}
	address = strings.TrimSpace(address)
	return address, !strings.ContainsAny(address, "\"'`")
}

func decodeDataURL(address string) ([]byte, error) {
	kind, payload, ok := strings.Cut(address, ",")
	if !ok {
		return nil, errors.New("its data URL has no comma")
	}
	if len(payload) > MaxSize/3*4 {
		return nil, errTooLarge
	}
	payload, err := url.PathUnescape(payload)
	if err != nil || !strings.HasSuffix(strings.ToLower(kind), ";base64") {
		return []byte(payload), err
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "="))
}

// readFile refuses a pipe or a device, which could be read for ever.
func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxSize:
		return nil, errTooLarge
	}
	return os.ReadFile(path)
}
