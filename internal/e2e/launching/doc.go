// Package launching tests the ways in which a program is started and ended, with real JVMs and build tools.
package launching
