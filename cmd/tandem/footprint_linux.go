package main

import (
	"os"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// unmapUnusedCode drops this process's hold on the binary's pages; those still in use come back at the next touch.
// Only a mapping that is read-only and has no private copies is the same as its file, and so safe to drop.
func unmapUnusedCode() {
	executable, err := os.Executable()
	if err != nil {
		return
	}
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return
	}
	readOnly := regexp.MustCompile(`(?m)^([0-9a-f]+)-([0-9a-f]+) r-.p \S+ \S+ \S+ +(.*)\n(?s:.*?)^Anonymous: +(\d+) kB`)
	for _, mapping := range readOnly.FindAllStringSubmatch(string(mappings), -1) {
		start, _ := strconv.ParseUint(mapping[1], 16, 64)
		end, _ := strconv.ParseUint(mapping[2], 16, 64)
		if mapping[3] == executable && mapping[4] == "0" {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(start), uintptr(end-start), unix.MADV_DONTNEED)
		}
	}
}
