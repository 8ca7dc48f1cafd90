package eval_test

import (
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// expectMasked is expect for what an agent reads. Where that is masked, a person must still see the secret.
func (s stop) expectMasked(t *testing.T, table string) {
	t.Helper()
	for text, want := range rows(t, table) {
		result := s.capture(t, text)
		got := outcome(result.Redact())
		if !matches(got, want) {
			t.Errorf("%s\n got %.300s\nwant %s", text, got, want)
		}
		if stored := outcome(result); strings.Contains(stored, "<redacted>") {
			t.Errorf("%s is masked for a person too: %s", text, stored)
		}
	}
}

func TestSecretsAreTracedToTheirSource(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		s := stopAt(t, jvmtest.Compile(t, jdk, "expressions"), "vault.Login", "login")
		s.scope.Reading.AgentPaths, s.scope.Reading.ShallowRoots = true, true
		s.expectMasked(t, `
			args[0]                     => "ann"
			args[1]                     => <redacted>
			args[1].length()            => 13
			args[1].charAt(0)           => <redacted>
			user + args[1].substring(1) => <redacted>
			(Object) (true ? args[1] : user) => <redacted>
			String.valueOf(args[1])     => <redacted>
			args[2]                     => [<redacted>]
			args[2][0]                  => <redacted>
			args[2].stream().findFirst() => Optional{value=<redacted>}
			h[k]                        => <redacted>
			h.get(k).toUpperCase()      => <redacted>
			h.getOrDefault(k, "")       => <redacted>
			h["Host"]                   => "example.org"
			settings[setting]           => <redacted>
			h.keySet()                  => ["Host", "Authorization"]
			h.values()                  => ["example.org", <redacted>]
			h.values().toString()       => <redacted>
			h.entrySet().toString()     => <redacted>
			h.keySet().toString()       => "[Host, Authorization]"
			entry.getValue()            => <redacted>
			entry.value                 => <redacted>
			entry.getKey()              => "Authorization"
			first.getValue()            => "example.org"
			cfg.getValue()              => <redacted>
			cfg.host                    => "example.org"
			all.stream().map(Config::getValue).toList()           => [<redacted>]
			all.stream().map(c -> c.host).toList()                => ["example.org"]
			h.keySet().stream().map(n -> h[n]).sorted().toList()  => ["example.org", <redacted>]
			h.entrySet().stream().map(e -> e.getValue().trim())   => ["example.org", <redacted>]
			h.values().stream().collect(Collectors.joining())     => <redacted>
			h.values().stream().reduce("", (a, b) -> a + b)       => <redacted>
			h.values().stream().limit(1).collect(Collectors.joining()) => "example.org"`)
		s.at(capture.Getters).expectMasked(t, `
			h.toString()       => <redacted>
			wide.toString()    => <redacted>
			entry.toString()   => <redacted>
			wrapped.getValue() => <redacted>
			cfg.toString()     => <redacted>
			"" + cfg           => <redacted>
			all.toString()     => <redacted>
			all.stream().map(c -> "" + c) => [<redacted>]
			plain.toString()   => "Plain[example.org]"
			cfg.getUrl()       => <redacted>
			cfg.getHost()      => "example.org"
			cfg.getPort()      => error: getPort() threw java.lang.IllegalStateException: <redacted>
			cfg.getTimeout()   => error: getTimeout() threw java.lang.IllegalStateException: not set`)
		s = s.at(capture.Eval)
		s.expectMasked(t, `
			wide[late]                   => <redacted>
			wide["a1"]                   => "b"
			cfg.lookUp(k)                => <redacted>
			cfg.lookUp("Host")           => "example.org"
			String.format("%s", h)       => <redacted>
			String.join(",", h.values()) => <redacted>
			new ArrayList<>(h.values())  => [<redacted>, <redacted>]
			new String[] {h[k]}          => [<redacted>]
			args[1].getBytes()           => <redacted>
			Integer.parseInt(h[k])       => error: parseInt() threw java.lang.NumberFormatException: <redacted>
			Integer.parseInt(user)       => error: …For input string: "ann"
			copy = h[k]                  => <redacted>`)
		s.expectHolds(t, `
			Integer.parseInt(args[1]) > 0 => parseInt() threw java.lang.NumberFormatException: <redacted>
			cfg.getPort() > 0             => getPort() threw java.lang.IllegalStateException: <redacted>
			cfg.getTimeout() > 0          => getTimeout() threw java.lang.IllegalStateException: not set`)
		s.scope.Expandable = true
		s.with(t, func(scope eval.Scope) {
			if result, _ := compile(t, "h.values().stream()").Capture(scope); strings.Contains(outcome(result.Redact()), "hunter2") {
				t.Errorf("a result that was moved into the JVM shows as %s", outcome(result.Redact()))
			}
		})
	})
}
