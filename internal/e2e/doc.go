// Package e2e holds only tests: real tandem processes, driven as editors and agents drive them, against real JVMs.
// Those under the build tag "all" also need H2 and Node.
package e2e
