package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode   = regexp.MustCompile("`[^`\n]*`")
	link         = regexp.MustCompile(`\]\(([^)\s]+)|(?:src|srcset|href)="([^"]+)"`)
	heading      = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkResolvesAndTheReadmeListsEveryPage(t *testing.T) {
	for _, fault := range linkFaults(t, os.DirFS("../..")) {
		t.Error(fault)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	got := linkFaults(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#the-x_y-flag-1) [b](docs/b.md) <img src=\"c.png\"> [web](https://example.com/)\n" +
			"`f[0](x)`\n```\n[code](nowhere)\n```\n")},
		"docs/a.md":      {Data: []byte("# The `x_y` flag\n## The x_y flag?\n```sh\n# comment\n```\n[up](../README.md) [c](#comment)\n")},
		"docs/orphan.md": {},
	})
	want := []string{
		"README.md: docs/b.md: no such file",
		"README.md: c.png: no such file",
		"docs/a.md: #comment: no such heading",
		"README.md does not link docs/orphan.md",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func linkFaults(t *testing.T, root fs.FS) (faults []string) {
	pages, _ := fs.Glob(root, "docs/*.md")
	if len(pages) == 0 {
		t.Fatal("there are no pages under docs")
	}
	listed, headings := map[string]bool{}, map[string][]string{}
	for _, page := range append([]string{"README.md"}, pages...) {
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, root, page), ""), -1) {
			address := match[1] + match[2]
			if strings.Contains(address, "://") {
				continue
			}
			name, anchor, _ := strings.Cut(address, "#")
			file := page
			if name != "" {
				file = path.Join(path.Dir(page), name)
			}
			listed[file] = listed[file] || page == "README.md"
			if _, err := fs.Stat(root, file); err != nil {
				faults = append(faults, fmt.Sprintf("%s: %s: no such file", page, address))
				continue
			}
			if anchor == "" {
				continue
			}
			if headings[file] == nil {
				headings[file] = anchors(prose(t, root, file))
			}
			if !slices.Contains(headings[file], anchor) {
				faults = append(faults, fmt.Sprintf("%s: %s: no such heading", page, address))
			}
		}
	}
	for _, page := range pages {
		if !listed[page] {
			faults = append(faults, "README.md does not link "+page)
		}
	}
	return faults
}

func prose(t *testing.T, root fs.FS, page string) string {
	text, err := fs.ReadFile(root, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchors names headings as GitHub does, which numbers those that repeat.
func anchors(text string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if n := seen[name]; n > 0 {
			names = append(names, fmt.Sprintf("%s-%d", name, n))
		} else {
			names = append(names, name)
		}
		seen[name]++
	}
	return names
}
