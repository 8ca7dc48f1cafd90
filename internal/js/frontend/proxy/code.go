package proxy

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// MaxCode is the size of the largest script or page that is edited.
	MaxCode = 64 << 20
	// pagePatience is how long a page of unknown length is held back. What comes later is streamed, unedited.
	pagePatience = 300 * time.Millisecond
	fetchTimeout = 10 * time.Second
)

// Code is a script or a page on its way to a browser.
type Code struct {
	// URL is its address on the dev server.
	URL    *url.URL
	IsPage bool
	// Text is all of a script. Of a page that is streamed, it is the start.
	Text string
	// Unreadable says why there is no Text. It is then served as it came.
	Unreadable string
	// Request and Response are the headers.
	Request, Response http.Header
	// Fetch gets up to limit bytes from the dev server, as the same user. It refuses any other server, and redirects.
	Fetch func(address string, limit int64) ([]byte, error)
}

var (
	scriptTypes   = []string{"text/javascript", "application/javascript", "application/x-javascript", "text/ecmascript", "application/ecmascript"}
	scriptUses    = []string{"script", "worker", "sharedworker", "serviceworker"}
	scriptEndings = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte"}
)

// isNavigation tells a page from HTML that a script fetches. Browsers send Sec-Fetch headers to loopback, but not to a LAN address.
func isNavigation(r *http.Request) bool {
	use := r.Header.Get("Sec-Fetch-Dest")
	return r.Header.Get("Upgrade-Insecure-Requests") != "" || slices.Contains([]string{"document", "iframe", "frame"}, use) ||
		use == "" && r.Referer() == "" && strings.HasPrefix(r.Header.Get("Accept"), "text/html")
}

// askForEditable keeps the dev server from answering for code with a 304, or in an encoding that cannot be read here.
func askForEditable(r *http.Request) {
	use := r.Header.Get("Sec-Fetch-Dest")
	likely := isNavigation(r) || slices.Contains(scriptUses, use) || slices.Contains(scriptEndings, path.Ext(r.URL.Path))
	if likely && r.Method == http.MethodGet {
		r.Header.Del("If-None-Match")
		r.Header.Del("If-Modified-Since")
	}
	if likely && r.Header.Get("Range") == "" {
		r.Header.Set("Accept-Encoding", "identity")
	}
}

// edit lets the owner change a response that is code. No code is cached, since the next reload may need other probes.
func (p *Proxy) edit(in *http.Request, response *http.Response) error {
	header, status := response.Header, response.StatusCode
	kind, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	isScript := status == http.StatusOK && (slices.Contains(scriptTypes, kind) || slices.Contains(scriptUses, in.Header.Get("Sec-Fetch-Dest")) && (kind == "" || kind == "text/plain"))
	isPage := kind == "text/html" && isNavigation(in) && (status == http.StatusOK || status >= http.StatusBadRequest)
	if !isScript && !isPage || in.Method == http.MethodHead || strings.HasPrefix(header.Get("Content-Disposition"), "attachment") {
		return nil
	}
	for _, name := range []string{"ETag", "Last-Modified", "Expires", "Accept-Ranges", "Content-Digest", "Repr-Digest"} {
		header.Del(name)
	}
	header.Set("Cache-Control", "no-store")
	code := &Code{
		URL: response.Request.URL, IsPage: isPage, Request: in.Header, Response: header,
		Fetch: func(address string, limit int64) ([]byte, error) { return p.fetch(in, address, limit) },
	}
	start, rest, err := code.read(response)
	if err != nil {
		return err
	}
	select {
	case p.editing <- struct{}{}:
		defer func() { <-p.editing }()
	case <-in.Context().Done():
		return in.Context().Err()
	}
	if edited := p.config.Edit(code); code.Unreadable == "" {
		start = edited
	}
	body := io.Reader(strings.NewReader(start))
	if rest == nil {
		response.ContentLength = int64(len(start))
		header.Set("Content-Length", strconv.Itoa(len(start)))
	} else {
		body, response.ContentLength = io.MultiReader(body, rest), -1
		header.Del("Content-Length")
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return nil
}

// read sets Text or Unreadable. It returns what it has taken of the body, and the rest if there is any.
func (c *Code) read(response *http.Response) (start string, rest io.Reader, err error) {
	body := io.Reader(response.Body)
	switch encoding := strings.ToLower(c.Response.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		if body, err = gzip.NewReader(body); err != nil {
			return "", nil, fmt.Errorf("its answer is not the gzip that it claims: %w", err)
		}
		c.Response.Del("Content-Encoding")
	default:
		c.Unreadable = fmt.Sprintf("it comes compressed with %.20q; turn off the dev server's compression", encoding)
		return "", body, nil
	}
	start, rest, err = gather(body, c.IsPage && response.ContentLength < 0)
	switch {
	case len(start) > MaxCode:
		c.Unreadable = fmt.Sprintf("it is larger than %d MiB; build smaller bundles", MaxCode>>20)
	case strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") || strings.Contains(strings.ToLower(c.Response.Get("Content-Type")), "utf-16"):
		c.Unreadable = "it is in UTF-16; save it as UTF-8"
	default:
		c.Text = start
	}
	return start, rest, err
}

// gather reads until the end, until more than MaxCode, or if hurried until pagePatience after the first bytes.
func gather(body io.Reader, hurried bool) (start string, rest io.Reader, err error) {
	var text strings.Builder
	var late <-chan time.Time
	for buffer := make([]byte, 64<<10); text.Len() <= MaxCode; {
		next := make(chan chunk, 1)
		go func() { // ends with the body, which ReverseProxy closes
			n, err := body.Read(buffer)
			next <- chunk{buffer[:n], err}
		}()
		select {
		case <-late:
			return text.String(), &resumed{next: next, body: body}, nil
		case read := <-next:
			if text.Write(read.data); errors.Is(read.err, io.EOF) {
				return text.String(), nil, nil
			} else if read.err != nil {
				return "", nil, read.err
			}
		}
		if hurried && late == nil {
			late = time.After(pagePatience)
		}
	}
	return text.String(), body, nil
}

type chunk struct {
	data []byte
	err  error
}

// resumed is a body of which one read is under way. Its readers repeat their errors, so that one's need not be kept.
type resumed struct {
	next <-chan chunk
	body io.Reader
}

func (r *resumed) Read(into []byte) (int, error) {
	if r.next != nil {
		r.body, r.next = io.MultiReader(bytes.NewReader((<-r.next).data), r.body), nil
	}
	return r.body.Read(into)
}

func (p *Proxy) fetch(in *http.Request, address string, limit int64) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil || !IsServer(p.config.Server, parsed) {
		return nil, errors.New("it is not on the dev server, and no other is asked")
	}
	ctx, cancel := context.WithTimeout(in.Context(), fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, Origin(p.config.Server)+parsed.RequestURI(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Accept": {"*/*"}, "Cookie": in.Header["Cookie"], "Authorization": in.Header["Authorization"]}
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the dev server answers %d", response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(data)) > limit {
		err = cmp.Or(err, fmt.Errorf("it is larger than %d MiB", limit>>20))
	}
	return data, err
}
