// Package suggest finds what a person probably meant by a name that matches nothing.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name closest to name, or "" when none is close.
func Nearest(name string, known []string) string {
	if near := NearestBy(name, known, 1, func(s string) string { return s }); len(near) > 0 {
		return near[0]
	}
	return ""
}

// NearestBy returns up to limit known items whose key is close to name, the closest first.
// Case and underscores are ignored.
func NearestBy(name string, known []string, limit int, key func(string) string) []string {
	wanted := fold(name)
	tolerance := max(1, len(wanted)/3)
	distances := map[string]int{}
	var near []string
	for _, item := range known {
		if _, seen := distances[item]; seen {
			continue
		}
		if d, ok := distance(wanted, fold(key(item)), tolerance); ok {
			distances[item] = d
			near = append(near, item)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return near[:min(limit, len(near))]
}

func distance(wanted, candidate string, tolerance int) (int, bool) {
	const shortestPart = 3
	gap := max(len(wanted)-len(candidate), len(candidate)-len(wanted))
	if gap <= tolerance {
		d := levenshtein.ComputeDistance(wanted, candidate)
		return d, d <= tolerance
	}
	return gap, len(wanted) >= shortestPart && strings.Contains(candidate, wanted)
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}
