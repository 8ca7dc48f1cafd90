package eval_test

import (
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestTypeArguments(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		stopAt(t, jvmtest.Compile(t, jdk, "expressions"), "paths.Generics", "generics").at(capture.Eval).expect(t, `
			names[1]                => "x"
			names[one]              => "x"
			names[1.5]              => null…
			names.get(1)            => null (the keys are Long, and no Integer equals one)
			longs.contains(1)       => false (the elements are Long…
			names[1] = "y"          => "y"
			names["1"] = "z"        => error: incompatible types: java.lang.String cannot be converted to java.lang.Long
			names.put(1, "z")       => error: incompatible types: java.lang.Integer cannot be converted to java.lang.Long
			names.put(1L, 2)        => error: incompatible types…
			names                   => {1="y"}
			longs.add(5)            => error: incompatible types…
			longs.add(0, 5)         => error: incompatible types…
			longs.listIterator().add(5)        => error: incompatible types…
			longs.addAll(ints)                 => error: incompatible types: ints holds java.lang.Integer…
			longs.addAll(Arrays.asList(5))     => error: incompatible types…
			Collections.addAll(longs, 5L, 6)   => error: incompatible types…
			Collections.addAll(longs, 2L)      => true
			longs.addAll(Arrays.asList(3L))    => true
			longs.add(null)         => true
			longs                   => [1, 2, 3, null]
			ints.add("s")           => error: incompatible types…
			some.add(2)             => error: …wildcard…
			sink.add("s")           => error: incompatible types…
			sink.add(2)             => true
			((List) some).add(3)    => true
			objects.addAll(ints)    => true
			ints                    => [1, 2, 3]
			cell.put(one)           => "long"
			cell.put("s")           => "T"
			cell.put(true)          => error: incompatible types…
			pair.setSecond(1)       => error: incompatible types: java.lang.Integer cannot be converted to java.lang.Long
			pair.setSecond(1L)      => <void> …
			own.add(1)              => error: incompatible types…
			own.add(1L)             => true
			byLong.put(1L, 1)       => error: incompatible types: java.lang.Integer cannot be converted to java.lang.String
			byLong[1] = "a"         => "a"
			byLong.get(1L) + byLong[1] => "aa"
			o(id(text))             => "Object"
			o(id(id("s")))          => "String"
			o(id(1))                => "Integer"
			o(either(1, 2L))        => "Number"
			o(either("s", text))    => "Object"
			o(either("s", null))    => "String"
			o(first(objects))       => "Object"
			o(first(some))          => "Number"
			o(Objects.requireNonNull(text)) => "Object"
			o(Arrays.asList(text).get(0))   => "Object"
			true ? 1 : id(2.5)      => 1.0`)
	})
}
