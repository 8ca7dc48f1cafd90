package jvm

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// stepFilter is a target.StepFilter with its groups spelt out.
type stepFilter struct {
	target.StepFilter
	libraries bool
}

func newStepFilter(wanted target.StepFilter) stepFilter {
	filter := stepFilter{StepFilter: wanted, libraries: slices.Contains(wanted.Skip, target.SkipLibraries)}
	filter.Skip, filter.Allow = expandGroups(wanted.Skip), expandGroups(wanted.Allow)
	if wanted.Proxies { // what lies between a proxy and its target
		filter.Skip = append(filter.Skip, "org.springframework.aop.*", "org.springframework.cglib.*", "org.springframework.transaction.*",
			"org.springframework.util.*", "org.springframework.core.*",
			"org.hibernate.proxy.*", "net.bytebuddy.*", "net.sf.cglib.*", "javassist.util.proxy.*")
	}
	return filter
}

func expandGroups(names []string) (patterns []string) {
	for _, name := range names {
		switch name {
		case target.SkipRuntime:
			for _, prefix := range append(bind.JDKPackages(), "kotlin.") {
				patterns = append(patterns, prefix+"*")
			}
		case target.SkipLibraries, "":
		default:
			patterns = append(patterns, name)
		}
	}
	return patterns
}

func matchesAny(patterns []string, className string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if prefix, open := strings.CutSuffix(pattern, "*"); open {
			return strings.HasPrefix(className, prefix)
		}
		suffix, open := strings.CutPrefix(pattern, "*")
		return pattern == className || open && strings.HasSuffix(className, suffix)
	})
}

// skips judges a method. A library's class that it meets joins the patterns, so that the JVM skips it from then on.
func (f *stepFilter) skips(r *mirror.Reader, t *vmTarget, method *mirror.Method) bool {
	class := method.Owner.Name
	switch {
	case f.Synthetics && method.Synthetic() && !strings.Contains(method.Name, "lambda$"),
		f.Proxies && mirror.IsProxyName(class),
		f.StaticInitializers && method.Name == "<clinit>",
		f.Constructors && method.Name == "<init>":
		return true
	case matchesAny(f.Allow, class):
		return false
	case matchesAny(f.Skip, class):
		return true
	case f.libraries && !t.isOwn(r, method.At(0)):
		f.Skip = append(f.Skip, class)
		return true
	}
	return false
}

// modifiers lets the JVM do the skipping, at no round trip a line. It knows no exceptions to a pattern,
// so one that may cover an allowed class is left to skips.
func (f *stepFilter) modifiers() (excludes []jdwp.Modifier) {
	for _, pattern := range f.Skip {
		overlaps := func(allowed string) bool {
			return strings.HasPrefix(allowed, "*") || strings.HasPrefix(pattern, "*") ||
				matchesAny([]string{pattern}, allowed) || matchesAny([]string{allowed}, pattern)
		}
		if !slices.ContainsFunc(f.Allow, overlaps) {
			excludes = append(excludes, jdwp.ClassExclude(pattern))
		}
	}
	return excludes
}
