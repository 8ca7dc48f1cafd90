package cdp

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestFramesEndOnABoundary(t *testing.T) {
	for length, want := range map[int]int{0: 10, 10: 10, 11: 26, 123: 136, 65528: 65528, 65529: 65538} {
		message := bytes.Repeat([]byte("x"), length)
		if got := aligned(message); len(got) != want || !bytes.Equal(bytes.TrimRight(got, " "), message) {
			t.Errorf("a message of %d bytes became one of %d, want %d", length, len(got), want)
		}
	}
}

func TestAnotherServerIsNoInspector(t *testing.T) {
	for name, handler := range map[string]http.Handler{"a page": http.NotFoundHandler(), "a redirect": http.RedirectHandler("/other", http.StatusFound)} {
		server := httptest.NewServer(handler)
		if _, err := List(t.Context(), server.Listener.Addr().String()); !errors.Is(err, ErrNotInspector) {
			t.Errorf("%s: %v", name, err)
		}
		server.Close()
	}
}
