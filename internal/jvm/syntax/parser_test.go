package syntax

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

var trees = [][2]string{
	{`null == true != false`, `(!= (== null true) false)`},
	{`f(1, 2L, .5f, 5., 'c', "ab")`, `(f() 1 2L 0.5f 5d 'c' [a b])`},
	{`-2147483648 - -9223372036854775808L - -1`, `(- (- -2147483648 -9223372036854775808L) (- 1))`},
	{`this.this$0.val$x`, `(.val$x (.this$0 this))`},
	{`$return + größe + 名前 + \u0061b + \ud835\udc00`, `(+ (+ (+ (+ $return größe) 名前) ab) 𝐀)`},
	{`var + record + yield + config.default`, `(+ (+ (+ var record) yield) (.default config))`},
	{"a /* b */ + // c\n d;", `(+ a d)`},
	{`a.Outer.this.x`, `(.x a.Outer.this)`},
	{`super.f(Outer.super.x)`, `(.f() super (.x Outer.super))`},
	{`f(int.class, void.class, a.B.class, a.B[][].class, int[].class)`, `(f() int.class void.class a.B.class a.B[][].class int[].class)`},
	{`String.class.getName()`, `(.getName() String.class)`},
	{`a.b[i][0].c()`, `(.c() ([] ([] (.b a) i) 0))`},
	{`List.<Map<K, ? extends V[]>>of(x)`, `(.of() List x)`},
	{`new a.B<>(1).c`, `(.c (new a.B 1))`},
	{`new <T>A<B<?>>.C<D>()`, `(new A.C)`},
	{`outer.new Inner(1)`, `(.new Inner outer 1)`},
	{`new int[2][n][].length`, `(.length (sized int[][][] 2 n))`},
	{`new A[][]{{1,}, {}, {,}, null}[0]`, `([] (array A[][] (array A[] 1) (array A[]) (array A[]) null) 0)`},
	{`(int) -a + b`, `(+ (cast int (- a)) b)`},
	{`(a) - b`, `(- (paren a) b)`},
	{`(a)++`, `(_++ a)`},
	{`(a)[0]`, `([] (paren a) 0)`},
	{`(A) (b).c`, `(cast A (.c (paren b)))`},
	{`(A) !(B) ~(int[]) this`, `(cast A (! (cast B (~ (cast int[] this)))))`},
	{`(Map<K, List<List<V>>>) m`, `(cast Map m)`},
	{`(A & B<C>) () -> x + 1`, `(cast A&B (-> (+ x 1)))`},
	{`(a & b) == c`, `(== (paren (& a b)) c)`},
	{`(a < b) || (a < b >> c)`, `(|| (paren (< a b)) (paren (< a (>> b c))))`},
	{`f(a < b, c > d)`, `(f() (< a b) (> c d))`},
	{`(a) instanceof B`, `(is B (paren a))`},
	{`(int.class)`, `(paren int.class)`},
	{`a + b instanceof final List<?> l && l.ok`, `(&& (is List:l (+ a b)) (.ok l))`},
	{`a instanceof int[] == b instanceof C<?>==d`, `(== (== (is int[] a) (is C b)) d)`},
	{`a || b && c | d ^ e & f == g < h << i + j * k`, `(|| a (&& b (| c (^ d (& e (== f (< g (<< h (+ i (* j k))))))))))`},
	{`a % b - c >>> d >= e != f & g ^ h | i && j || k`, `(|| (&& (| (^ (& (!= (>= (>>> (- (% a b) c) d) e) f) g) h) i) j) k)`},
	{`a / b * c <= d`, `(<= (* (/ a b) c) d)`},
	{`a+++b- --c[0]`, `(- (+ (_++ a) b) (--_ ([] c 0)))`},
	{`a = b.c += d >>>= e >>= f <<= g >= h`, `(= a (+= (.c b) (>>>= d (>>= e (<<= f (>= g h))))))`},
	{`a -= b *= c /= d %= e &= f |= g ^= h`, `(-= a (*= b (/= c (%= d (&= e (|= f (^= g h)))))))`},
	{`x = a ? b = 1 : c ? d : e -> f`, `(= x (? a (= b 1) (? c d (e-> f))))`},
	{`a?.5:1`, `(? a 0.5d 1)`},
	{`f((a, b) -> c -> a, (final Map<K, V> m, int n[], var v, T... t) -> { return m; })`, `(f() (a,b-> (c-> a)) (m,n,v,t-> m))`},
	{`f(A::b, a.b()::<T>c, super::d, a.B::new, int[]::new, List<T>::size)`,
		`(f() (::b A) (::c (.b() a)) (::d super) (a.B::new) (int[]::new) (List::size))`},
}

func TestTrees(t *testing.T) {
	for _, c := range trees {
		if got := show(mustParse(t, c[0])); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func mustParse(t *testing.T, text string) Expr {
	t.Helper()
	e, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

var faults = [][2]string{
	{``, "column 1: expected an expression, found the end of the expression"},
	{`a.b.`, "column 5: expected a field or method name after `.`, found the end of the expression; finish the path"},
	{`größe +`, "column 8: expected an expression after `+`"},
	{"a +\n  )", "line 2, column 3: expected an expression after `+`, found `)`"},
	{`a == 'text'`, "column 6: single quotes hold exactly one char, found `'text'`; write a string in double quotes"},
	{`a == “text”`, "column 6: unexpected character U+201C '“'; write text in plain double quotes"},
	{`m[\"k\"]`, "escaped once too often"},
	{`f("abc)`, "column 3: this string is not closed"},
	{`"\d"`, "column 2: unknown escape `\\d`"},
	{`"C:\users"`, `column 4: expected four hex digits`},
	{"\xff", "not valid UTF-8"},
	{`a /* b`, "column 3: this comment is not closed"},
	{`2147483648`, "add L"},
	{`f(a b)`, "column 5: expected `,` or `)`, found `b`"},
	{`f(a,)`, "expected an expression after `,`"},
	{`(a`, "expected `)`"},
	{`a[1`, "expected `]`"},
	{`a[]`, "column 3: expected an index"},
	{`a ? b`, "expected `:`"},
	{`a; b`, "one expression at a time"},
	{`a;;`, "one expression at a time"},
	{`a > > b`, "expected an expression after `>`"},
	{`a?.b`, "Java has no `?.`"},
	{`a ?: b`, "Java has no `?:`"},
	{`a === b`, "Java writes `==`"},
	{`a and b`, "`&&`"},
	{`x => x`, "`->`"},
	{`a.size() = 1`, "found `a.size()`; to compare, write `==`"},
	{`a ? b : c = 1`, "for `=` to change"},
	{`1++`, "for `++` to change"},
	{`--f()`, "for `--` to change"},
	{`super`, "a member after `super`"},
	{`f().class`, "call getClass()"},
	{`List<T>.class`, "write `List.class`"},
	{`int::new`, "expected `.class`"},
	{`a.<T>b`, "expected `(`"},
	{`a instanceof int`, "found the primitive type"},
	{`a instanceof B + 1`, "cannot follow a type"},
	{`new int(1)`, "expected `[`"},
	{`new int[]`, "needs a length or elements"},
	{`new int[1]{1}`, "not both"},
	{`new int[1][][2]`, "cannot follow empty brackets"},
	{`new int[]{{1}}`, "one more `[]`"},
	{`[1, 2]`, "new int[]{1, 2}"},
	{`(a, a) -> a`, "already has a parameter `a`"},
	{`switch (a) { default -> 1; }`, "switch expressions are not supported"},
	{`new A() { }`, "anonymous classes are not supported"},
	{`() -> { f(); }`, "statement lambdas are not supported"},
	{`a instanceof P(int x)`, "record patterns are not supported"},
	{`return a`, "`return` statements are not supported"},
	{`int a = 1`, "declarations are not supported"},
	{`var a = 1`, "declarations are not supported"},
}

func TestErrors(t *testing.T) {
	for _, c := range faults {
		if e, err := Parse(c[0]); e != nil || err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestLastSegment(t *testing.T) {
	for text, want := range map[string]string{
		"nul": "nul", "user.none": "none", "user.getNone()": "getNone()", "users[1]": "[1]", `é.m["\u006b"]`: `["\u006b"]`,
		"a.<T>f(b, c)": "f(b, c)", "((User) a.b)": "b", "(a ? b : c)": "a ? b : c",
	} {
		if got := LastSegment(mustParse(t, text)).Text(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestInspectGoesInSourceOrderAndPrunes(t *testing.T) {
	const text = " a.f(x -> y, -b[0]) ;"
	var got []string
	Inspect(mustParse(t, text), func(e Expr) bool {
		got = append(got, e.Text(text))
		_, isLambda := e.(*Lambda)
		return !isLambda
	})
	if want := []string{"a.f(x -> y, -b[0])", "a", "x -> y", "-b[0]", "b[0]", "b", "0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A parser that backtracked exponentially would not finish the allowed half of these.
func TestDepthLimit(t *testing.T) {
	for _, c := range [][2]string{
		{"(", ")"}, {"!", ""}, {"(A)", ""}, {"f(", ")"}, {"a[", "]"}, {"a=", ""}, {"a?b:", ""}, {"(x)->", ""}, {"a<", ""},
		{"", "+a"}, {"", ".b"}, {"", ".f()"}, {"", "[0]"}, {"new A[]{", "}"},
	} {
		nest := func(n int) string { return strings.Repeat(c[0], n) + "a" + strings.Repeat(c[1], n) }
		mustParse(t, nest(MaxDepth-1))
		if _, err := Parse(nest(MaxDepth)); err == nil || !strings.Contains(err.Error(), "200 levels") {
			t.Errorf("%s: got %v", nest(2), err)
		}
	}
}

func TestLengthLimit(t *testing.T) {
	longest := strings.Repeat("a", MaxLength)
	mustParse(t, longest)
	if _, err := Parse(longest + "a"); err == nil || !strings.Contains(err.Error(), "the limit is 16384") {
		t.Errorf("got %v", err)
	}
}

// FuzzParse checks that errors point into the text, and that the text of each node parses to that node.
func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(trees, faults) {
		f.Add(c[0])
	}
	for _, text := range slices.Concat(literals, textBlocks, badLiterals) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(text)
		if err != nil {
			var fault *Error
			if !errors.As(err, &fault) || fault.Offset > len(text) || fault.Column < 1 || strings.Contains(err.Error(), "\n") {
				t.Fatalf("bad error %#v", err)
			}
			return
		}
		Inspect(root, func(e Expr) bool {
			at := e.Range().Start
			for _, child := range children(e) {
				if child.Range().Start < at || child.Range().End > e.Range().End {
					t.Fatalf("%s is out of place in %s", show(child), show(e))
				}
				at = child.Range().End
			}
			_, isSuper := e.(*Super)
			array, isArray := e.(*NewArray)
			if isSuper || isArray && array.Type.Span.Start < array.Start {
				return true // neither super nor an inner initialiser stands alone
			}
			if again := show(mustParse(t, e.Text(text))); again != show(e) {
				t.Fatalf("%q is %s alone and %s in place", e.Text(text), again, show(e))
			}
			return true
		})
	})
}
