package eval_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// TestRunningCode's parts share a JVM, so those that change it come last.
func TestRunningCode(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		safe := stopInPaths(t, jdk, "work")
		s := safe.at(capture.Eval)
		t.Run("completions", func(t *testing.T) { testCompletions(t, s) })
		t.Run("streams", func(t *testing.T) { safe.expect(t, streams) })
		t.Run("imports", func(t *testing.T) { testImports(t, s) })
		t.Run("calls", func(t *testing.T) { s.expect(t, calls) })
		t.Run("streams that run code", func(t *testing.T) { testStreamsThatRunCode(t, s) })
		t.Run("nested conditionals", func(t *testing.T) {
			safe.expect(t, strings.Repeat("one > 0 ? 1 : ", 60)+"missing => 1")
		})
		t.Run("assignment", func(t *testing.T) { testAssignment(t, s) })
		t.Run("places", func(t *testing.T) { testPlaces(t, s) })
		t.Run("timeout", func(t *testing.T) {
			s.scope.Reading.CallTimeout = 100 * time.Millisecond
			s.expect(t, `new java.util.concurrent.CountDownLatch(1).await() => error: …timed out…still inside it…`)
		})
	})
}

const streams = `
	people.stream().filter(p -> p.age > 18).count()                         => <long> 2
	people.stream().map(User::getName).toList()                             => ["ann", "bob", "cy"]
	people.stream().map(p -> p.name).collect(Collectors.joining(", ", "[", "]")) => "[ann, bob, cy]"
	people.stream().map(p -> p.age).collect(toList()).get(1)                => <java.lang.Integer> 12
	people.stream().anyMatch(p -> p.name == "bob")                          => true (== compared the text…)
	people.stream().allMatch(User::isActive)                                => true
	people.stream().noneMatch(p -> p.age > one)                             => false
	people.stream().filter(p -> p.age > 99).findFirst().isPresent()         => false
	people.stream().filter(p -> p.age < 18).findFirst().get().name          => "bob"
	people.stream().skip(2).findFirst().map(p -> p.name)                    => Optional{value="cy"}
	people.stream().mapToInt(p -> p.age).sum()                              => <int> 87
	people.stream().mapToInt(User::age).average().getAsDouble()             => 29.0
	people.stream().max(Comparator.comparing(User::getAge)).get().name      => "cy"
	people.stream().sorted(Comparator.comparing(User::getName).reversed()).map(p -> p.name) => ["cy", "bob", "ann"]
	people.stream().sorted(comparing((User p) -> p.color).thenComparing(p -> p.age)).map(p -> p.age) => [12, 30, 45]
	people.stream().flatMap(p -> p.tags.stream()).distinct().toList()       => ["a", "b", "c"]
	people.stream().filter(p -> p.tags.stream().anyMatch(t -> t.equals("c") && p.active)).count() => 1
	people.stream().map(p -> p.none.city).toList()                          => null_break: none
	Arrays.stream(users).anyMatch(u -> u.age == 30)                         => true
	Arrays.stream(users).allMatch(u -> u.age == 30)                         => null_break: u
	Arrays.stream(numbers).sorted().boxed().toList()                        => [1, 2, 3]
	IntStream.range(0, people.size()).filter(i -> people[i].age < 18).sum() => 1
	linked.stream().reduce(0, Integer::sum)                                 => 60
	ages.entrySet().stream().filter(e -> e.getValue() < 18).map(Map.Entry::getKey).toList() => ["bob"]
	ages.entrySet().stream().min(Map.Entry.comparingByValue()).get()        => Map$Entry{key="bob", value=12}
	bases.stream().map(b -> b.label).toList()                               => ["base"]
	some.map(u -> u.address).map(a -> a.city).orElse("none")                => "Oslo"
	some.filter(u -> u.age > 99).orElseGet(() -> people[1]).name            => "bob"
	some.flatMap(u -> empty).isPresent()                                    => false
	IntStream.range(0, 10).mapToDouble(i -> 0.1).sum()                      => 1.0
	many.stream().limit(50).toList()                                        => [1, …, … 30 more]
	many.stream().anyMatch(n -> n == 1)                                     => true
	IntStream.range(0, 99).mapToObj(i -> huge.substring(i, 500000)).count() => error: this reads or makes more than…
	many.stream().count()                                                   => error: this looks at more than 100000 elements…
	people.stream().map(User::getLabel).toList()                            => not_found: …safeMode…
	people.stream().peek(p -> p)                                            => not_found: the debugger does not interpret peek()…
	people.stream().collect(Collectors.groupingBy(p -> p.age))              => not_found: the debugger interprets only…
	people.stream().filter(1)                                               => error: …where a lambda or a method reference is needed
	people.stream().filter((a, b) -> true).count()                          => error: …has 2 parameters where 1 are needed
	p -> p                                                                  => error: …works only within a stream pipeline…`

func testStreamsThatRunCode(t *testing.T, s stop) {
	s.at(capture.Getters).expect(t, `
		people.stream().map(User::getLabel).toList()                                 => ["ann/30", "bob/12", "cy/45"]
		people.stream().filter(p -> p.getCalls() > 0).skip(1).findFirst().get().name => "bob"
		people.stream().map(p -> p.calls).toList()                                   => [1, 1, 0]`)
	s.expect(t, `
		odd.stream().count()                                    => 1
		name.chars().filter(c -> c == 'n').count()              => 2
		linked.stream().map(Key::new).distinct().count()        => 3
		Stream.of(key, new Key(1)).distinct().count()           => 1
		people.stream().map(p -> p.name).toArray(String[]::new) => <java.lang.String[]> ["ann", "bob", "cy"]
		String.join("-", people.stream().map(p -> p.name).toList()) => "ann-bob-cy"
		people.stream().forEach(p -> p.calls = 7)               => <void> …
		people[2].calls                                         => 7
		Objects.toString(ages.entrySet().stream().findFirst())  => "Optional[ann=30]"
		Objects.toString(Arrays.stream(numbers).max())          => "OptionalInt[3]"
		people.removeIf(p -> true)                              => error: p -> true works only within a stream pipeline…
		ages.keySet().remove("bob")                             => true
		ages.size()                                             => 1`)
	s.scope.Expandable = true
	s.with(t, func(scope eval.Scope) {
		result, object := compile(t, "people.stream().map(p -> p.age)").Capture(scope)
		if got := outcome(result); got != "[30, 12, 45]" || object.Object() == 0 {
			t.Errorf("an expandable result is %s, with the object %v", got, object)
		}
	})
}

const calls = `
	Overloads.of(small)          => "int"
	Overloads.of(big)            => "long"
	Overloads.of(1f)             => "double"
	Overloads.of(boxed)          => "Integer"
	Overloads.of(true)           => "Object"
	Overloads.of(anything)       => "Object"
	Overloads.of(nul)            => "CharSequence"
	Overloads.of(base)           => "Base"
	Overloads.of(derived)        => "Derived"
	Overloads.of(bases.get(0))   => "Base"
	Overloads.of(null)           => error: the call fits both…
	Overloads.either(1, 1)       => error: the call fits both…
	Overloads.many("n")          => "n[]"
	Overloads.many("n", small, boxed) => "n[2, 1000]"
	Overloads.many("n", numbers) => "n[3, 1, 2]"
	Overloads.users(user, null)  => "[User(ann), null]"
	Overloads.users(user, base)  => not_found: paths.Overloads has no users(User, Derived); it has users(User[])
	user.rename(1)               => not_found: paths.User has no rename(int); it has rename(String)
	user.rename(anything)        => not_found: …has no rename(Integer)…
	Twin.takes(ourTwin)          => true
	Twin.takes(theirTwin)        => error: incompatible types: …paths.Twin of another class loader
	twice(big)                   => not_found: …has no twice(long)…
	twice(noNumber)              => null_break: noNumber
	twice(anything)              => 14
	String.format("%d-%s", one, name) => "1-ann"
	Integer.parseInt(name)       => error: parseInt() threw java.lang.NumberFormatException: For input string: "ann"
	named.greeting() + Named.kind() => "hi annnamed"
	describe() + super.describe() => "the pathsa base"
	numbers.clone()              => [3, 1, 2]
	new User("dee", 5, "t").tags => ["t"]
	new BigDecimal("1.10").add(BigDecimal.ONE) => 2.10
	new Inner().count            => 40
	new Inner().new Innermost() != null => true
	new Named()                  => error: paths.Named is abstract…
	new Color("X", 3)            => error: only the JVM may…
	new Missing()                => not_found: no class named Missing…
	new Key("x")                 => not_found: paths.Key has no new Key(String); it has new Key(int)
	new int[2][one]              => [[0], [0]]
	new Key[][]{{key}, {}}       => [[Key{n=1}], []]
	new byte[]{1, 200}           => error: …lossy…
	new int[-1]                  => error: java.lang.NegativeArraySizeException: -1
	new int[100000][100000]      => error: an expression may make at most…`

func testImports(t *testing.T, s stop) {
	s.expect(t, `
		AtomicInteger.class.getName() => "java.util.concurrent.atomic.AtomicInteger"
		Starting.class.getName()      => "paths.Paths$Starting"
		Map.Entry.class.getName()     => "java.util.Map$Entry"
		Phaser.class                  => not_found: no class named Phaser…`)
	s = s.importing("java.util.concurrent.*", "java.text.Bidi", "java.util.logging.Formatter", "java.util.*",
		"static java.lang.Math.*", "static paths.Color.RED")
	s.at(capture.Safe).expect(t, `
		anything instanceof Bidi     => false
		Bidi.DIRECTION_RIGHT_TO_LEFT => not_found: the program has not loaded java.text.Bidi…
		RED.ordinal() + max(one, 2)  => 2`)
	s.expect(t, `
		Phaser.class.getName()       => "java.util.concurrent.Phaser"
		Formatter.class.getName()    => "java.util.logging.Formatter"
		Bidi.DIRECTION_RIGHT_TO_LEFT => 1
		floor(PI)                    => 3.0`)
}

func testAssignment(t *testing.T, s stop) {
	s.asAgent().at(capture.Getters).expect(t, `
		one = 2    => not_found: assignment is not allowed without allowEval…
		one++      => not_found: …allowEval…
		new Key(1) => not_found: …allowEval…`)
	s.expect(t, `
		one++ + one     => 3
		one             => 2
		small += 127    => <byte> -127
		small = 128     => error: …lossy…
		big = letter    => <long> 120
		boxed++         => 1000
		boxed           => 1001
		boxed = "x"     => error: incompatible types: java.lang.String cannot be converted to java.lang.Integer
		nul += 1        => "null1"
		nul             => "null1"
		user = base     => error: incompatible types…
		user.age = null => null_break: null
		user.none = user.address => Address{city="Oslo"}
		user.id = 1     => error: id is final…
		LIMIT = 1       => error: LIMIT is final…
		numbers.length = 1 => error: …cannot be assigned
		shared = name + --count => "ann3"
		Paths.shared    => "ann3"
		Lazy.value = 1  => 1
		Lazy.value      => 1
		numbers[one--] *= one + 4 => 10
		numbers         => [3, 1, 10]
		strings[0] = 1  => error: incompatible types…
		linked[0] += 5  => 15
		linked[1] = 1L  => error: incompatible types…
		linked          => [15, 20, 30]
		ages["cy"] = 45 => 45
		ages            => {"ann"=30, "cy"=45}`)
}

func testPlaces(t *testing.T, s stop) {
	s.with(t, func(scope eval.Scope) {
		for _, c := range []struct{ place, value, want string }{
			{"half", "3", "3.0"},
			{"base.label", `"set"`, `"set"`},
			{"numbers[1]", "'a'", "97"},
			{"linked[2]", "0", "0"},
			{"user.extra", "1", "not_found: paths.User has no field extra"},
			{"user.age // years", "one > 0 ? 31 : 0;", "31"},
		} {
			assignment, err := eval.CompileAssignment(c.place, c.value)
			if err != nil {
				t.Fatal(err)
			}
			if result, _ := assignment.Capture(scope); outcome(result) != c.want {
				t.Errorf("assigning %s gave %s, want %s", c.value, outcome(result), c.want)
			}
		}
	})
	s.expect(t, `half + base.label + derived.label + numbers[1] + linked[2] + user.age => "3.0setderived97031"`)
	if _, err := eval.CompileAssignment("a ? b : c", "1"); err == nil {
		t.Error("a conditional passed as the target of an assignment")
	}
}

func testCompletions(t *testing.T, s stop) {
	// | marks the cursor.
	for text, want := range map[string]string{
		"us|":                        "user users",
		"1 + twi| + 2":               "twice",
		"user.a|":                    "age active address age",
		`"é😀".length() + user.getL|`: "getLabel",
		`twice(people[0].address.|)`: "city",
		`ages.get("a)").intV|`:       "intValue",
		"user.none.ci|":              "city",
		"user.getLabel().startsW|":   "startsWith startsWith",
		"user.getCalls() + base.ex|": "extra",
		"Color.R|":                   "RED",
		"numbers.le|":                "length",
		"people.stream().anyM|":      "anyMatch",
		`"us|`:                       "",
		"missing.|":                  "",
	} {
		before, after, _ := strings.Cut(text, "|")
		s.with(t, func(scope eval.Scope) {
			completions, typed := eval.Complete(scope, before+after, len(mirror.Units(before)))
			var names []string
			for _, c := range completions {
				names = append(names, c.Name)
			}
			if typed == 0 { // Object's methods follow
				names = names[:min(len(names), 1)]
			}
			if got := strings.Join(names, " "); got != want || !strings.HasPrefix(got, before[len(before)-typed:]) {
				t.Errorf("%s gave %q for the last %d characters, want %q", text, got, typed, want)
			}
		})
	}
	s.expect(t, "user.calls => 0")
}
