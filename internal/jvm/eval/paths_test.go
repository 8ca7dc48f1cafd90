package eval_test

import (
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/jdwp"
)

func TestReading(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		s := stopInPaths(t, jdk, "work")
		// A thread that a command suspended can run nothing, whatever the level.
		paused := s.at(capture.Eval)
		paused.thread = s.vm.Paused(s.thread.ID)
		for name, s := range map[string]stop{"safe": s, "paused": paused} {
			t.Run(name, func(t *testing.T) {
				s.expect(t, paths)
				s.expect(t, operators)
				s.expect(t, answeredFromFields)
				if jdk.Release >= 11 {
					s.expect(t, `" \t".isBlank() && !name.isBlank() => true`)
				}
			})
		}
		t.Run("levels", func(t *testing.T) { testLevels(t, s) })
		t.Run("agent paths", func(t *testing.T) { testAgentPaths(t, s) })
		t.Run("conditions", func(t *testing.T) { testConditions(t, s) })
		t.Run("string identity", func(t *testing.T) { testStringIdentity(t, s) })
		t.Run("bindings", func(t *testing.T) { testBindings(t, s) })
	})
}

const paths = `
	one                => <int> 1
	nul                => <Object> null
	user.name          => "ann"
	user.address.city  => "Oslo"
	user.none          => null
	user.none.city     => null_break: none
	user.getNone().city => null_break: getNone()
	users[1].name      => null_break: [1]
	nul.length()       => null_break: nul
	noNumber + 1       => null_break: noNumber
	usr                => not_found: no variable or field named usr …did you mean user?
	usr.name           => not_found: …did you mean user?
	later              => not_found: the variable later has no value at this line…
	user.adress        => not_found: paths.User has no field adress; did you mean address?
	user.getNam()      => not_found: …did you mean getName?
	one.x              => not_found: one is of type int…
	one[0]             => not_found: …only arrays, lists and maps take an index
	count              => 4
	this.count         => 4
	shared             => "static"
	Paths.LIMIT        => 10
	paths.User.created => 3
	user.created       => 3
	Integer.MAX_VALUE  => 2147483647
	Color.RED.name()   => "RED"
	User.age           => not_found: age is not static…
	Lazy.CONSTANT      => 3
	numbers.length     => 3
	numbers[one]       => 1
	numbers[3]         => not_found: the index into numbers is out of range: index 3, length 3
	numbers[-1]        => not_found: …out of range…
	numbers[big]       => error: …lossy conversion from long to int
	args[1]            => "y"
	people[one].name   => "bob"
	people[3]          => not_found: …out of range: index 3, size 3
	linked[2]          => 30
	ages["bob"]        => 12
	ages[name]         => 30
	ages["nobody"]     => null
	byId[big]          => "five"
	byId[5]            => "five"
	byColor[user.color] => "go"
	braces["k"]        => "v"
	base.label         => "base"
	derived.label      => "derived"
	((Base) derived).label => "base"
	bases[0].label     => "base"
	bases.get(0).label => "base"
	holder.content.label => "base"
	holder.getContent().label => "base"
	super.label        => "base"
	base.extra         => 9
	Twin.ours          => true
	ourTwin instanceof Twin => true
	theirTwin instanceof Twin => false
	wrapper.label      => "base"
	proxy.label        => not_found: proxy is a CGLIB proxy whose own fields are empty…`

const operators = `
	one + big * 2               => <long> 11
	small + letter              => <int> 122
	Integer.MAX_VALUE + one     => -2147483648
	one / 0                     => error: java.lang.ArithmeticException: / by zero
	half / 0                    => Infinity
	boxed == 1000               => true
	boxed == sameNumber         => false
	anything == 7               => true
	name == "ann"               => true (== compared the text…)
	"ann" != name               => false (== compared the text…)
	name == "a" + "nn"          => true (== compared the text…)
	"ann" == "a" + "nn"         => true
	name == "an"                => false
	huge == "h"                 => false
	nul == "ann"                => false
	name == user.name           => false (== met two strings with equal text…)
	anything == "7"             => false
	user.color == Color.GREEN   => true
	user.color == "GREEN"       => error: color is of type paths.Color and can never be the same as a string…
	letter == "x"               => error: …
	user == named               => true
	nul != null && nul.isEmpty() => false
	nul == null || nul.isEmpty() => true
	name + one + half + letter + nul + boxed + user.color => "ann10.5xnull1000GREEN"
	nul + nul                   => "nullnull"
	one > 0 ? one : half        => <double> 1.0
	one > 0 ? letter : 0        => <char> 'x'
	one > 0 ? letter : LIMIT    => <char> 'x'
	one > 0 ? letter : one      => <int> 120
	one > 0 ? 1 : user.none.city.length() * half => 1.0
	one > 0 ? noNumber : 0      => null_break: noNumber
	one > 0 ? 1 : "one"         => <java.lang.Integer> 1
	(byte) 200                  => <byte> -56
	(int) anything              => 7
	(long) anything             => error: java.lang.ClassCastException…
	(Loud) base                 => error: java.lang.ClassCastException: paths.Derived cannot be cast to paths.Loud
	base instanceof Derived     => true
	base instanceof Loud        => false
	nul instanceof String       => false
	strings instanceof CharSequence[] => true
	numbers instanceof Object[] => false
	base instanceof Derived d && d.label.equals("derived") => true`

const answeredFromFields = `
	user.getName()          => "ann"
	named.getName()         => "ann"
	user.age()              => 30
	user.isActive()         => true
	base.getLabel()         => "derived"
	base.getPart()          => "derived"
	getLabel()              => "base"
	people.size()           => 3
	people.isEmpty()        => false
	linked.get(1)           => 20
	linked.get(3)           => error: get() threw java.lang.IndexOutOfBoundsException: index 3, size 3
	linked.contains(20)     => true
	linked.contains(20L)    => false (the elements are Integer…)
	linked.indexOf(30)      => 2
	people.contains(user)   => true
	set.contains("q")       => true
	set.contains(name)      => false
	ages.get("ann") + 1     => 31
	ages.containsKey("cy")  => false
	ages.containsValue(12)  => true
	ages.getOrDefault("cy", 0) => 0
	ages.keySet()           => ["ann", "bob"]
	ages.values().size()    => 2
	name.length()           => 3
	accents.length()        => 4
	(int) accents.charAt(1) => 55357
	accents.indexOf(0x1F600) => 1
	huge.length()           => 2000000
	huge.startsWith("hh")   => true
	huge.substring(1, 3)    => "hh"
	huge.endsWith("hh")     => error: a string of more than 1048576 characters…
	name.equals(user.name)  => true
	name.equals(null)       => false
	"ANN".equalsIgnoreCase(name) => true
	name.endsWith("nn")     => true
	name.contains("x")      => false
	name.charAt(3)          => error: charAt() threw java.lang.StringIndexOutOfBoundsException…
	name.indexOf('n')       => 1
	name.substring(1)       => "nn"
	"Hi".toLowerCase()      => "hi"
	builder.length()        => 3
	builder.toString()      => "abc"
	blue.name()             => "BLUE"
	blue.ordinal()          => 2
	blue.equals(Color.BLUE) => true
	some.isPresent()        => true
	some.get().age          => 30
	empty.get()             => error: get() threw java.util.NoSuchElementException: No value present
	empty.orElse(user).age  => 30
	problem.getMessage()    => "bad"
	problem.getCause()      => null
	boxed.doubleValue()     => 1000.0
	boxed.equals(sameNumber) => true
	counter.get()           => 8
	base.getClass().getName() => "paths.Derived"
	blue.getClass().getSimpleName() => ""
	numbers.getClass().getName() => "[I"
	base.getClass() == Derived.class => true
	int.class.getName()     => "int"
	Math.max(one, big)      => <long> 5`

func testLevels(t *testing.T, s stop) {
	s.expect(t, `
		user.getLabel()  => not_found: getLabel() runs the program's code, which is not allowed while safeMode is on; read a field instead
		loud.getLabel()  => not_found: …safeMode…
		blue.toString()  => not_found: …safeMode…
		"" + user        => not_found: …safeMode…
		proxy.getLabel() => not_found: …safeMode…
		wrapper.getLabel() => "base" (read from the proxy's target)
		Foreign.value    => not_found: no loaded class named Foreign…
		twice(2)         => not_found: calling twice(int) …safeMode…allowEval
		Lazy.value       => not_found: paths.Lazy is not initialised…`)
	observing := s
	observing.scope.Reading.WhySafe = "agentAccess is observe"
	observing.expect(t, `
		user.getLabel() => not_found: getLabel() runs the program's code, which is not allowed while agentAccess is observe; read a field instead
		twice(2)        => not_found: calling twice(int) is not allowed while agentAccess is observe; read fields instead, or have that lifted and set allowEval
		odd[0]          => not_found: …while agentAccess is observe…`)
	s.at(capture.Getters).expect(t, `
		user.issue()         => not_found: calling issue() is more than a hover may do; evaluate it in the debug console
		paths.Unloaded.value => not_found: no loaded class named paths.Unloaded is visible here; evaluate it in the debug console…`)
	s.asAgent().at(capture.Getters).expect(t, `
		user.getLabel()      => "ann/30"
		user.isAdult()       => true
		loud.getLabel()      => "BASE"
		proxy.getLabel()     => "through the proxy"
		"" + user + blue     => "User(ann)sky"
		key.hashCode()       => 1
		user.getBroken()     => error: getBroken() threw java.lang.IllegalStateException: no ann
		user.issue()         => not_found: calling issue() …allowEval…
		user.getaway()       => not_found: …allowEval…
		user.isNumber()      => not_found: …allowEval…
		user.getNothing()    => not_found: …allowEval…
		user.calls           => 0
		counter.getAndIncrement() => not_found: …allowEval…
		buffer.getInt()      => not_found: …allowEval…
		Runtime.getRuntime() => not_found: …allowEval…
		byKey[key]           => not_found: …allowEval…
		caseless["host"]     => not_found: …allowEval…
		odd[0]               => -1
		odd[1]               => not_found: the index into odd is out of range: index 1, size 1
		odd.get(0)           => not_found: …allowEval…
		Lazy.value           => not_found: paths.Lazy is not initialised…allowEval…
		paths.Unloaded.value => not_found: no loaded class named paths.Unloaded …allowEval…
		user.calls + "," + user.getCalls() + "," + user.calls => "0,1,1"
		user.getCalls() * 10 + user.calls => 22`)
	s.at(capture.Eval).expect(t, `
		byKey[key]       => "first"
		caseless["host"] => "here"
		odd[0]           => -1
		twice(one)       => 2
		Lazy.value       => 41
		Unloaded.value   => 43
		user.getNothing() => <void> …`)
}

func testAgentPaths(t *testing.T, s stop) {
	s.scope.Reading.AgentPaths, s.scope.Reading.ShallowRoots = true, true
	s.expect(t, `
		args[1]                           => <long> 5 (args[1] is the method's second parameter; for the element of the variable args, write (args)[1])
		(args)[1]                         => "y"
		args[0].equals("x")               => true
		args[0] + args[one]               => "xy"
		args[0].length()                  => not_found: …(args[0] is the method's first parameter; …write (args)[0])
		args[2][one]                      => "y" (args[2] is…)
		args[3]                           => not_found: args[3] is out of range…
		args[0].self.self.self.self.age   => 30 (args[0] is…)
		user.self.self.self.self.self.age => depth_limit: the path has 6 segments and maxDepth is 5…
		user.self.self.self.self.tags[0]  => depth_limit: …
		java.util.concurrent.atomic.AtomicInteger.class.getName().length() => 41
		user                              => User{…address=<Address@…}
		user.self                         => User{…address=Address{city="Oslo"}…}
		people                            => [User{…address=Address{city="Oslo"}…]`)
	s.expectHolds(t, `
		args[0].equals("x") => true
		args[0].isEmpty()   => false`)
}

func testConditions(t *testing.T, s stop) {
	for _, level := range []capture.Level{capture.Safe, capture.Eval} {
		s.at(level).expectHolds(t, `
			name == "ann" && one > 0 => true
			name == user.name        => false
			(Boolean) (one > 1)      => false
			one                      => a condition must be true or false, but one is of type int
			user.none.city == "x"    => none is null
			missing > 0              => no variable or field named missing is visible here`)
	}
}

func testStringIdentity(t *testing.T, s stop) {
	s.at(capture.Getters).expect(t, `user.name == "ann" => true (== compared the text…)`)
	s.at(capture.Eval).expect(t, `
		name == "ann"            => false (== met two strings with equal text that are different objects…)
		name != "ann" ? 1 : 2    => 1 (== met two strings…)
		user.name == "ann"       => true
		user.name == "a" + "nn"  => true
		user.name == name + ""   => false (== met two strings…)
		name.trim() == name      => true
		name == "bob"            => false
		(nul = "ann") == user.name => true
		nul = null               => null`)
}

func TestSynchronizedGettersKeepTheOrderOfLocks(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "expressions")
		stopAt(t, fixture, "vault.Transfer", "no lock").at(capture.Getters).expect(t, `
			to.getBal() => 5
			ledger[0]   => "line 0"`)
		s := stopAt(t, fixture, "vault.Transfer", "one lock")
		s.at(capture.Getters).expect(t, `
			to.getBal()   => not_found: getBal() is synchronized and this thread holds another lock…read the field instead
			ledger[0]     => not_found: get() is synchronized…
			from.getBal() => 5
			to.getCents() => 500
			to.getHalf()  => 250`)
		s.at(capture.Eval).expect(t, `to.getBal() => 5`)
	})
}

func testBindings(t *testing.T, s stop) {
	s.with(t, func(scope eval.Scope) {
		problem := mirrortest.Local(t, scope.Reader, s.thread, "problem")
		scope.Bindings = map[string]jdwp.Value{"user": problem}
		if result, _ := compile(t, "user.getMessage()").Capture(scope); outcome(result) != `"bad"` {
			t.Errorf("a binding lost to a local: %s", outcome(result))
		}
		if _, object := compile(t, "user").Capture(scope); object != problem {
			t.Errorf("the object behind the result is %v, want %v", object, problem)
		}
		if _, object := compile(t, "name + 1").Capture(scope); object != (jdwp.Value{}) {
			t.Errorf("computed text has the object %v", object)
		}
	})
}

func TestNamesInNestedCode(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		for marker, table := range map[string]string{
			"anonymous": `
				name              => "outer"
				this.val$captured + captured => 12
				count             => 4
				this.this$0.count => 4
				Paths.this.count  => 4
				shared            => "static"
				getLabel()        => "base"`,
			"lambda": `
				captured + count => 10
				this.hidden      => "field"
				hidden           => not_found: hidden is a variable that this lambda does not use…write this.hidden
				name             => not_found: name is a variable that this lambda does not use…`,
			"static lambda": `
				captured => 6
				this     => null
				count    => not_found: count needs this, which the JVM passes only to a lambda that uses it`,
			"innermost": `
				count                                 => 40
				Inner.this.count                      => 40
				Paths.this.count                      => 4
				hidden                                => "field"
				this instanceof Paths.Inner.Innermost => true`,
			"initialiser": `
				first  => 1
				second => 0
				LIMIT  => 10`,
		} {
			t.Run(marker, func(t *testing.T) { stopInPaths(t, jdk, marker).expect(t, table) })
		}
	})
}

func TestWithoutLocalNames(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		s := stopAt(t, jvmtest.Compile(t, jdk, "expressions", "-g:source,lines"), "paths.Paths", "work")
		s.scope.Reading.AgentPaths = true
		s.expect(t, `
			args[0].name => "ann"
			args[1] + 1  => 6
			arg1       => 5
			this.count => 4
			LIMIT      => 10
			Color.RED  => RED
			user.name  => error: no debug info …javac -g…args[0]…
			count      => error: no debug info …write this.count`)
	})
}
