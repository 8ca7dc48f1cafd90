package mcphttp

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The length of a token.
const (
	minTokenBytes = 16
	maxTokenBytes = 1024
)

// Listen takes HOST:PORT on loopback, where port 0 means any free one. No name is resolved.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if _, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil {
		return nil, fmt.Errorf("%.200q is not HOST:PORT; give an address such as 127.0.0.1:7337", address)
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("%.200q is not a loopback address, and an agent can run any program as you; "+
			"give 127.0.0.1:%s, and reach that from another machine through ssh -L", address, port)
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; give another port, or 0 for a free one", err)
	}
	return listener, nil
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// CheckToken refuses a token that is short enough to guess, or that no header can carry. It never quotes it.
func CheckToken(token string) error {
	const advice = "give one such as `openssl rand -hex 32` prints"
	if len(token) < minTokenBytes || len(token) > maxTokenBytes {
		return fmt.Errorf("a token has %d to %d characters; %s", minTokenBytes, maxTokenBytes, advice)
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("a token is one word of ASCII; " + advice)
	}
	return nil
}

// ReadToken reads a token from a private file or a pipe.
func ReadToken(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%w; name a file that holds the token", err)
	}
	defer file.Close()
	// On Windows these bits do not tell who may read.
	if info, err := file.Stat(); err == nil && runtime.GOOS != "windows" && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%s is open to other users (mode %04o); run chmod 600 on it", path, info.Mode().Perm())
	}
	// Windows PowerShell's > writes UTF-16, with a byte order mark.
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, 2*maxTokenBytes))
	if err != nil {
		return "", fmt.Errorf("%w; name a file that holds the token", err)
	}
	token := strings.TrimSpace(string(text))
	return token, CheckToken(token)
}

// admit decides on the headers alone. Any port passes in Host, since a tunnel has one of its own.
func admit(r *http.Request, token string) *refusal {
	// A page whose name was made to resolve to loopback still sends that name.
	if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return refuse(http.StatusForbidden, "the Host header does not name loopback; connect to 127.0.0.1, [::1] or localhost")
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) {
			return refuse(http.StatusForbidden, "web pages may not use this server; send no Origin header")
		}
	}
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Digests, since the comparison of two lengths is not constant in time.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
		return refuse(http.StatusUnauthorized, "the token is missing or wrong; send the header Authorization: Bearer TOKEN")
	}
	return nil
}
