//go:build !linux

package main

// unmapUnusedCode is only for Linux, which tells which mappings are safe to drop.
func unmapUnusedCode() {}
