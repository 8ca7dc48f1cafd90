package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// release is a checkout, and the names that its packages carry.
type release struct {
	root    string
	version string
	commit  string    // empty without git
	time    time.Time // of the commit; every packed file has it
}

// parseVersion returns the major and minor part, the patch and the pre-release part of a version that npm and
// VS Code both take, or nil. Build metadata (+…) is left out, since npm drops it.
func parseVersion(version string) []string {
	const number = `(?:0|[1-9]\d{0,8})`
	const word = `(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)`
	parts := regexp.MustCompile(`^(` + number + `\.` + number + `)\.(` + number + `)(-` + word + `(?:\.` + word + `)*)?$`).FindStringSubmatch(version)
	if parts == nil {
		return nil
	}
	return parts[1:]
}

// describe names the checkout at root. Unless a version is given, it takes the one that `go install` would report.
func describe(root, version string) (release, error) {
	// The earliest time that a zip file can hold.
	r := release{root: root, version: strings.TrimPrefix(version, "v"), time: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
	if version != "" && parseVersion(r.version) == nil {
		return r, fmt.Errorf("npm and VS Code do not take the version %q; give one like 1.2.0 or 1.2.0-rc.1", version)
	}
	derived := "0.0.0-dev"
	// Without this check, git would describe a repository that the sources were merely unpacked in.
	if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
		if derived, err = r.askGit(); err != nil {
			fmt.Fprintln(os.Stderr, "dist: the build will not name its commit:", err)
			derived = "0.0.0-dev"
		}
	}
	if version == "" {
		r.version = derived
	}
	return r, nil
}

// askGit notes the commit and its time, and returns the version for it.
func (r *release) askGit() (string, error) {
	git := func(args ...string) (string, error) {
		return output(r.root, nil, append([]string{"git", "--no-optional-locks"}, args...)...)
	}
	head, err := git("log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return "", err
	}
	var seconds int64
	if _, err := fmt.Sscan(head, &r.commit, &seconds); err != nil {
		return "", fmt.Errorf("git log printed %q: %w", head, err)
	}
	r.time = time.Unix(seconds, 0).UTC()

	highestTag := func(filter string) string {
		// Without tags to go by, a pseudo-version still names the commit.
		list, _ := git("-c", "versionsort.suffix=-", "tag", "--list", "--sort=-version:refname", filter, "HEAD", "v*")
		tags := strings.Fields(list)
		if i := slices.IndexFunc(tags, func(tag string) bool { return parseVersion(tag[1:]) != nil }); i >= 0 {
			return tags[i][1:]
		}
		return ""
	}
	changes, err := git("status", "--porcelain", "--untracked-files=no")
	if err != nil {
		return "", err
	}
	if tag := highestTag("--points-at"); tag != "" && changes == "" {
		return tag, nil
	}
	version := pseudoVersion(highestTag("--merged"), r.time, r.commit)
	if changes != "" {
		version += ".dirty"
	}
	return version, nil
}

// pseudoVersion has the form of Go's, which sorts after the last tag, before the next, and by time among its like.
func pseudoVersion(lastTag string, when time.Time, commit string) string {
	suffix := when.Format("20060102150405") + "-" + commit[:12]
	parts := parseVersion(lastTag)
	switch {
	case parts == nil:
		return "0.0.0-" + suffix
	case parts[2] != "":
		return lastTag + ".0." + suffix
	}
	patch, _ := strconv.Atoi(parts[1])
	return fmt.Sprintf("%s.%d-0.%s", parts[0], patch+1, suffix)
}
