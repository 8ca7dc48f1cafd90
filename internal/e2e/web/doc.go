// Package web tests capture points in web pages from end to end: the real binary, Vite, React and Chromium.
// Its tests have the build tag `all`.
package web
