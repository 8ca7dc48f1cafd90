package jvm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/target"
)

// Runtime is part of target.Backend.
func (*Backend) Runtime() target.Runtime {
	return target.Runtime{
		Name: "jvm", Title: "a JVM", Extensions: []string{".java", ".kt", ".kts", ".scala", ".groovy", ".clj"},
		RootException: "java.lang.Throwable", TwoEngines: true,
	}
}

// Recognises is part of target.Backend.
func (*Backend) Recognises(argv []string, _ string, _ func(string) string) bool {
	name := strings.ToLower(filepath.Base(argv[0]))
	return slices.Contains([]string{"java", "javaw", "mvn", "mvnw", "gradle", "gradlew", "kotlin", "sbt"}, strings.TrimSuffix(name, filepath.Ext(name)))
}
