package main

import (
	"runtime/debug"
	"strings"
)

// version is set by a release build, with -ldflags "-X main.version=…".
var version string

// build names this binary: its release, else the version that Go derived from the checkout.
func build() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}
