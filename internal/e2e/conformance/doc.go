// Package conformance holds the one suite that every back end passes. It runs the real binary against the same small
// program in each language, from testdata/conformance. Its tests have the build tag `all`.
package conformance
