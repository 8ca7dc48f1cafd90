package bind

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// fit says how well a class answers to a name. A breakpoint binds only in the classes that fit best,
// so Order means the program's Order even while only OrderService and java.nio.ByteOrder are loaded.
type fit int

const (
	fitsNot   fit = iota
	fitsPart      // whole words of the name: Service for shop.OrderService
	fitsInJDK     // the simple name of a class of the JDK
	fitsSimple
	fitsExactly
)

// classSelector picks classes by a name that a user gave.
type classSelector struct {
	name           string // with dots for nesting too
	withNested     bool   // a line may be in any class inside the named one
	exception      bool
	includeProxies bool
}

func newClassSelector(place target.Place) classSelector {
	name := place.Class
	if place.Exception != "" {
		name = place.Exception
	}
	return classSelector{
		name:       dotted(strings.ReplaceAll(strings.TrimSpace(name), "/", ".")),
		withNested: place.Exception == "" && place.Line > 0, exception: place.Exception != "", includeProxies: place.IncludeProxies,
	}
}

func dotted(name string) string { return strings.ReplaceAll(name, "$", ".") }

// fit also returns the class that the name fits, which may enclose the given one.
func (s classSelector) fit(className string) (best fit, named string) {
	for end := range len(className) + 1 {
		if end == len(className) || s.withNested && className[end] == '$' {
			if found := s.fitOne(className[:end]); found > best {
				best, named = found, className[:end]
			}
		}
	}
	return best, named
}

func (s classSelector) fitOne(className string) fit {
	name := dotted(className)
	if name == s.name {
		return fitsExactly
	}
	if stem, isFacade := strings.CutSuffix(className, facadeSuffix); isFacade && !s.exception && s.fitOne(stem) >= fitsSimple {
		return s.fitOne(stem)
	}
	inJDK := IsJDK(className) && !s.exception
	switch simple := strings.HasSuffix(name, s.name) && name[len(name)-len(s.name)-1] == '.'; {
	case simple && !inJDK:
		return fitsSimple
	case simple && !strings.Contains(className[:len(name)-len(s.name)], "$"):
		return fitsInJDK
	case inJDK || !s.includeProxies && mirror.IsProxyName(className):
		return fitsNot
	case containsWords(name, s.name), s.exception && initials(simpleName(className)) == s.name:
		return fitsPart
	}
	return fitsNot
}

// watches are the filters of class-prepare requests that together see every class that may fit, short of a part
// of a name. A pattern takes one star, at either end, so it needs several.
func (s classSelector) watches() []jdwp.Modifier {
	segments := strings.Split(s.name, ".")
	outermost := slices.IndexFunc(segments, startsUpper)
	if outermost < 0 {
		outermost = len(segments) - 1
	}
	watches := []jdwp.Modifier{
		jdwp.ClassMatch(strings.Join(segments[:outermost+1], ".") + "*"),
		jdwp.ClassMatch("*" + segments[len(segments)-1]),
		jdwp.ClassMatch("*" + segments[len(segments)-1] + facadeSuffix),
	}
	if s.withNested { // a nested class can load before the one around it
		watches = append(watches, jdwp.SourceNameMatch(segments[outermost]+".*"))
	}
	return watches
}

// JDKPackages returns how the names of the JDK's classes begin.
func JDKPackages() []string { return []string{"java.", "javax.", "jdk.", "sun.", "com.sun."} }

// IsJDK reports a class of the JDK's own packages.
func IsJDK(className string) bool {
	return slices.ContainsFunc(JDKPackages(), func(prefix string) bool { return strings.HasPrefix(className, prefix) })
}

// containsWords is false for a word cut short, since that is more likely a slip than a choice.
func containsWords(name, part string) bool {
	boundary := func(at int) bool {
		return at == 0 || at == len(name) || name[at] == '.' || name[at-1] == '.' || startsUpper(name[at:])
	}
	for from := 0; part != ""; {
		at := strings.Index(name[from:], part)
		if at < 0 {
			break
		}
		if boundary(from+at) && boundary(from+at+len(part)) {
			return true
		}
		from += at + 1
	}
	return false
}

func startsUpper(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first)
}

func initials(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return r
		}
		return -1
	}, name)
}

func simpleName(className string) string { return className[strings.LastIndexAny(className, ".$")+1:] }
