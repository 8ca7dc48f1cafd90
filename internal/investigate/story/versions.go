package story

import "sort"

// Versions are the texts that some source has had in one run, as hot reload changes it.
type Versions[T any] []version[T]

type version[T any] struct {
	text    T
	lastHit int
}

// Add notes the text at a hit, which is the newest so far. same says that it is the latest version's.
func (v Versions[T]) Add(hitID int, text T, same func(latest T) bool) Versions[T] {
	if len(v) == 0 || !same(v[len(v)-1].text) {
		return append(v, version[T]{text, hitID})
	}
	v[len(v)-1].lastHit = hitID
	return v
}

// At returns the text that was next seen from a hit on, or else the latest.
func (v Versions[T]) At(hitID int) (text T) {
	if len(v) == 0 {
		return text
	}
	return v[sort.Search(len(v)-1, func(i int) bool { return v[i].lastHit >= hitID })].text
}
