//go:build all

package probe

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/pythontest"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

func eachPython(t *testing.T, test func(t *testing.T, python string)) {
	t.Helper()
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) { test(t, py.Path) })
}

func at(level capture.Level) target.Reading {
	return target.Reading{Limits: capture.DefaultLimits(), Level: level, AgentPaths: true}
}

// read runs a job of testdata/read.py.
func read(t *testing.T, python, job string, input, output any) {
	t.Helper()
	given, err := json.Marshal(input)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), python, "-B", "testdata/read.py", job)
	command.Stdin, command.Stderr = bytes.NewReader(given), os.Stderr
	answer, err := command.Output()
	if err == nil {
		err = record.Decode(answer, output)
	}
	if err != nil {
		t.Fatal(err)
	}
}

var objectID = regexp.MustCompile(`@[0-9a-f]+>`)

// matches takes … in want for any text.
func matches(got, want string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(objectID.ReplaceAllString(got, ">"))
}

func describe(r capture.Result) string {
	if r.Status == capture.StatusOK {
		return r.String()
	}
	return string(r.Status) + " " + r.NullBreakAt + r.Error
}

func TestValuesAndLevels(t *testing.T) {
	const safe, getters, eval = capture.Safe, capture.Getters, capture.Eval
	cases := []struct {
		level           capture.Level
		text, want, ran string
	}{
		{safe, `[n, f, nan, yes, none, s, b, 1j]`, `[7, 2.5, nan, True, None, "Tea, jam", b'a\xff', 1j]`, ""},
		{safe, `-10**5000 - 1`, "-1" + strings.Repeat("0", 4999) + "1", ""},
		{safe, `[t, st, d, dq, dd, ordered, counter, proxy, arr, r]`,
			`[[1, "a"], [1, 2], {"tea"=2, 1=None}, [1, 2], {"a"=[1]}, {"b"=2, "a"=1}, {"a"=2, "b"=1}, {"a"=1}, [1, 2], range(1, 9, 2)]`, ""},
		{safe, `[point, slotted, ns, tagged, red, low]`, `[Point{x=1, y=2}, Slotted{a=1}, SimpleNamespace{a=1}, Tagged{[contents]=[1], tag="t"}, RED, LOW]`, ""},
		{safe, `[price, half, day, at, span, uid, path]`,
			`[1.50, 1/2, 2024-02-29, 2024-02-29T12:00:00+00:00, 1 day, 0:00:00, 00000000-0000-0000-0000-000000000001, /a/b]`, ""},
		{safe, `zoned`, `2024-01-01T00:00:00 (in a time zone of the class subjects.Zone)`, ""},
		{eval, `order`, `Order{items=[Item{sku="tea", qty=2}, Item{sku="jam", qty=5}], customer=None, _Order__code=7, total=<property, not run>}`, ""},
		{safe, `error`, `ValueError{args=["bad", 2], cause=KeyError{message="k"}}`, ""},
		{eval, `[fn, method, Order, math, gen, it, lock]`,
			`[<function count>, <method Order.cancel>, <class subjects.Order>, <module math>, <generator count, at line …>, <list_iterator>, <lock>]`, ""},
		{safe, `loop`, `[1, <list> size=2 (a cycle)]`, ""},
		{eval, `[sly, Sly, sly_list, sly_dict, sly_str, sly_int, sly_set, sly_proxy, by_sly]`,
			`[Sly{x=1}, <class subjects.Sly>, [1], {"a"=1}, "a", 4, [1], {"a"=1}, {Sly{x=1}=1}]`, ""},
		{safe, `list(range(50))`, `[0, 1, …, 19, … 30 more]`, ""},
		{safe, `"x" * 501`, `"` + strings.Repeat("x", 500) + `"...(501 chars)`, ""},
		{safe, `[[[[[[1]]]]]]`, `[[[[[<list> size=1]]]]]`, ""},

		{safe, `order.customer.name`, `null_break customer`, ""},
		{eval, `d[1]["x"]`, `null_break [1]`, ""},
		{safe, `ordr`, `not_found there is no variable ordr; did you mean order…`, ""},
		{eval, `order.itms`, `not_found subjects.Order has no attribute itms; did you mean items?`, ""},
		{safe, `d.tea`, `not_found dict has no attribute tea; its entry is ['tea']`, ""},
		{safe, `d["tee"]`, `not_found there is no key 'tee'; did you mean tea?`, ""},
		{safe, `xs[3]`, `not_found the index 3 is out of range; the length is 3`, ""},
		{safe, `order.a.b.c.d.e.f`, `depth_limit the path has 6 segments…`, ""},
		{safe, `n / zero`, `error ZeroDivisionError: division by zero`, ""},
		{safe, `order.__code, Color.GREEN.value, "$return"`, `[7, "g", "$return"]`, ""},
		{safe, `dict(zip("ab", xs)), proxy.get("a"), Color["RED"], "100000%% 1234567" % ()`, `[{"a"=3, "b"=1}, 1, RED, "100000% 1234567"]`, ""},
		{safe, `$return`, `not_found $return has a value only where a function returns`, ""},
		{safe, `[i.sku for i in sorted(order.items, key=lambda i: -i.qty) if i.qty > 1]`, `["jam", "tea"]`, ""},

		{safe, `order.total`, `not_found reading total would run a property of subjects.Order, and nothing may run here…`, ""},
		{getters, `order.total, len(order), f"{order}"`, `[7, 2, "an order"]`, "len str total"},
		{getters, `shelf.width, "width" in vars(shelf)`, `[3, False]`, "width"},
		{getters, `order.cancel()`, `not_found calling cancel() could change the program…allowEval…`, ""},
		{getters, `xs.pop()`, `not_found calling pop()…`, ""},
		{getters, `list(gen)`, `not_found going through the generator would use it up…`, ""},
		{getters, `dd["new"]`, `not_found …__missing__ would run…`, ""},
		{getters, `sly == 1`, `not_found that would run subjects.Sly.__eq__…`, ""},
		{eval, `order.cancel(), list(gen)`, `["cancelled", [1]]`, "cancel generator"},
		{eval, `__import__("sys").exit(3)`, `error SystemExit: 3`, ""},

		{eval, `9 ** 9 ** 9`, `error the result would be too large…`, ""},
		{eval, `"x" * 10**10`, `error the result would be too large…`, ""},
		{safe, `f"{n:9999999999}"`, `error the result would be too large…`, ""},
		{safe, `s.ljust(10**10)`, `error the result would be too large…`, ""},
		{safe, `sum(range(10**12))`, `error the expression reads or makes more than 200,000 elements…`, ""},
		{safe, `str([["x" * 10**6] * 1000] * 1000)`, `error the expression reads or makes more…`, ""},
		{eval, `[0 for _ in iter(int, 1) if 0]`, `error it ran for more than 0.2 s, and was interrupted`, ""},

		{safe, `headers[name], headers.get(name).upper()`, `[<redacted>, <redacted>]`, ""},
		{safe, `headers["Host"], config.host`, `["h", "db"]`, ""},
		{safe, `headers.values()`, `["h", <redacted>]`, ""},
		{safe, `decoded`, `[["Cookie", <redacted>]]`, ""},
		{safe, `decoded[0][1]`, `<redacted>`, ""},
		{safe, `headers.items()`, `[["Host", "h"], ["Authorization", <redacted>]]`, ""},
		{safe, `[v for k, v in headers.items()][1]`, `<redacted>`, ""},
		{safe, `"%s" % headers`, `<redacted>`, ""},
		{safe, `int(headers[name])`, `error ValueError: <redacted>`, ""},
		{safe, `d[config._password]`, `not_found there is no such key or index`, ""},
		{eval, `list(headers.values())[1]`, `<redacted>`, ""},
		{getters, `config.url`, `<redacted>`, ""},
		{getters, `repr(config)`, `<redacted>`, ""},
	}
	var input []arguments
	for _, c := range cases {
		r := at(c.level)
		if strings.Contains(c.want, "interrupted") {
			r.CallTimeout = 200 * time.Millisecond
		}
		input = append(input, arguments{"text": c.text, "reading": readingOf(r)})
	}
	eachPython(t, func(t *testing.T, python string) {
		var answers []struct {
			Result record.Result
			Ran    []string
		}
		read(t, python, "show", input, &answers)
		for i, c := range cases {
			got, ran := describe(answers[i].Result.Capture().Redact()), strings.Join(answers[i].Ran, " ")
			if !matches(got, c.want) || ran != c.ran {
				t.Errorf("%s\n got %.300s, and ran %q\nwant %.300s, and %q", c.text, got, ran, c.want, c.ran)
			}
		}
	})
}

func TestSafeAnswersArePythonsOwnAndRunNothing(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		var outcome struct {
			Faults   []string
			Answered int
		}
		read(t, python, "compare", readingOf(at(capture.Safe)), &outcome)
		if len(outcome.Faults) > 0 || outcome.Answered < 3000 {
			t.Errorf("%d were answered; the faults:\n%.5000s", outcome.Answered, strings.Join(outcome.Faults, "\n"))
		}
	})
}

func TestCollectionsThatAnotherThreadChanges(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		var wrong int
		if read(t, python, "race", readingOf(at(capture.Safe)), &wrong); wrong > 0 {
			t.Errorf("%d trees paired a key with another's value", wrong)
		}
	})
}

func TestEveryPassIsRecordedOrCounted(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		r := at(capture.Safe)
		r.Limits.MaxStrLen = 1_000_000
		var entries []record.Entry
		read(t, python, "overflow", readingOf(r), &entries)
		hits, dropped, limited := map[target.BreakpointID]int{}, 0, 0
		for _, entry := range entries {
			if dropped, limited = dropped+entry.Dropped, limited+entry.RateLimited; entry.Hit != nil {
				hits[entry.Breakpoint]++
			}
		}
		if hits["large"] != 16 || dropped != 24 || hits["rated"] != 5 || limited != 35 {
			t.Errorf("hits %v, %d dropped, %d over the rate", hits, dropped, limited)
		}
	})
}

func TestASignalsExceptionStaysThePrograms(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		var code int
		if read(t, python, "signalled", readingOf(at(capture.Eval)), &code); code != 7 {
			t.Errorf("the exit code is %d, not the handler's", code)
		}
	})
}

func TestSecretNamesAreThoseOfCapture(t *testing.T) {
	names := strings.Fields("password db_passwd API_KEY api.key X-Api-Key tokens2 tokenizer token_type token.type secretary jwt host keyboard")
	eachPython(t, func(t *testing.T, python string) {
		var secret []bool
		read(t, python, "secret", names, &secret)
		for i, name := range names {
			if secret[i] != capture.NamesSecret(name) {
				t.Errorf("%s: the probe says %v", name, secret[i])
			}
		}
	})
}
