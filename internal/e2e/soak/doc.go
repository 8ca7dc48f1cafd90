// Package soak holds the seeded fault test. Editors and agents work at random on a program with 64 threads, until a
// client, the hub, the connection, the JVM or the supervisor fails; then the test checks what is left.
//
// TANDEM_SOAK_FAULTS is the number of faults, and TANDEM_SOAK_SEED the seed of the first. Each further fault has the
// next seed, so any one can be repeated alone. A seed fixes the scene and each client's dice, but not the threads' timing.
package soak
