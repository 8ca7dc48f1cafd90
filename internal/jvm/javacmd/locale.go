package javacmd

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/tandem-debug/tandem/internal/launch"
)

// WithLocale returns a command's environment, with a UTF-8 locale if the command needs one and would run under "C",
// as it does under MCP clients, which strip the environment. There a JVM on Linux can neither open a path nor read
// an argument or a variable that is not ASCII.
func WithLocale(command launch.Command, host launch.Host) map[string]string {
	return withLocale(command, host, func() bool { return false })
}

// withLocale asks needsMore last, and only if the answer matters. A locale in the command's own environment stays.
func withLocale(command launch.Command, host launch.Host, needsMore func() bool) map[string]string {
	inherited := func(name string) string {
		if _, given := command.Env[name]; given {
			return ""
		}
		return host.Getenv(name)
	}
	if runtime.GOOS != "linux" || command.Env["LC_ALL"]+command.Env["LC_CTYPE"]+command.Env["LANG"] != "" {
		return command.Env
	}
	if locale := cmp.Or(inherited("LC_ALL"), inherited("LC_CTYPE"), inherited("LANG"), "C"); locale != "C" && locale != "POSIX" {
		return command.Env
	}
	if isASCII(slices.Concat(command.Argv, []string{command.Dir}, slices.Collect(maps.Values(command.Env)))) && !needsMore() {
		return command.Env
	}
	env := map[string]string{}
	maps.Copy(env, command.Env)
	if env["LC_CTYPE"] = "C.UTF-8"; inherited("LC_ALL") != "" {
		env["LC_ALL"] = env["LC_CTYPE"]
	}
	return env
}

// environment is that of a JVM with some arguments. The names of class files count too, since it has to open them.
func (b *builder) environment(argv []string) map[string]string {
	paths := slices.Concat(b.ClassPaths, b.ModulePaths)
	command := launch.Command{Argv: slices.Concat(argv, paths), Dir: b.Dir, Env: b.Env}
	return withLocale(command, b.host, func() bool {
		return slices.ContainsFunc(paths, func(entry string) bool { return !isASCII(filesUnder(b.absolute(entry), ".class")) })
	})
}

func isASCII(texts []string) bool {
	return !strings.ContainsFunc(strings.Join(texts, ""), func(r rune) bool { return r > unicode.MaxASCII })
}
