package eval_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the generated expressions")
	cases = flag.Int("cases", 800, "how many expressions to generate")
)

// rule gives the ways to write a kind of expression. In them, <kind> stands for a smaller one and {a,b} for a choice.
type rule struct{ leaves, branches []string }

// A generic result has a + before it, since javac 8 mistypes a conditional that holds a bare one.
var grammar = map[string]rule{
	"int": { // no wider than int
		leaves: strings.Fields(`i b s c this.c SMALL variable 0 1 2 3 -1 33 127 300 0x7fffffff -2147483648 'a' '\uffff' 0b101 017
			boxedByte boxedChar boxedInt ints.length counter tiny tally Short.MAX_VALUE`),
		branches: []string{
			`(<int> {+,-,*,/,%,&,|,^} <int>)`, `(<int> {+,-,*} <int> {*,-,&,>>} <int>)`, `(<int> {<<,>>,>>>} <long>)`, `({-,+,~} <int>)`,
			`(({byte,short,char,int}) +<number>)`, `(<boolean> ? <int> : <int>)`, `(<boolean> ? <int> : {noInt,boxedInt,1})`,
			`{ints[,cells.length + ints[}<int> & 3]`, `ints[<int> % 5]`, `(+list.get(<int> & 7))`, `list.indexOf(<int>)`, `((int) {number,number,word})`,
			`<string>.{length,hashCode}()`, `<string>.charAt(<int> & 3)`, `<string>.{indexOf,lastIndexOf}({'e','a',101,"r","",text})`,
			`<string>.compareTo(<string>)`, `Math.{min,max}(<int>, <int>)`, `Math.abs(<int>)`, `{Integer,Long,Double}.compare(<int>, <int>)`,
			`Double.compare(<number>, <number>)`,
			`{boxedLong,boxedDouble,boxedInt}.{intValue,byteValue,hashCode}()`, `Double.valueOf(<number>).hashCode()`,
			`({counter,tiny,tally}{++,--})`, `({++,--}{counter,tiny,tally})`, `({counter,tiny} {+=,-=,*=,/=} <number>)`,
			`(tiny {>>>=,<<=,^=} <long>)`, `(counter = <int>)`, `next()`, `new int[]{<int>, <int>}[<int> & 1]`,
			`<ints>.mapToInt(x -> x).sum()`, `(+<ints>.{findFirst(),max(Integer::compare),min(Comparator.naturalOrder())}.orElse(-1))`,
			`(+<ints>.reduce(1, (x, y) -> x * 31 + y))`, `IntStream.rangeClosed(0, <int> & 7).map(x -> x * x).max().getAsInt()`,
		},
	},
	"long": { // any integral type
		leaves: strings.Fields(`l boxedLong 1L -1L 65L 0x8000000000000000L Long.MAX_VALUE cells[1] <int> <int>`),
		branches: []string{
			`<int>`, `(<long> {+,-,*,/,%,&,|,^,<<,>>,>>>} <long>)`, `({-,~} <long>)`, `((long) +<number>)`, `(<boolean> ? <long> : <long>)`,
			`(+map.getOrDefault(<string>, 9L))`, `(cells[<int> & 1] {+=,*=} <number>)`, `{<ints>,<strings>}.count()`,
		},
	},
	"number": {
		leaves: strings.Fields(`d f boxedDouble real 0.1 -0.0 1e300 3.4e38f 0.1f 0x1p-1074 Double.NaN Float.NEGATIVE_INFINITY <long> <long>`),
		branches: []string{
			`<long>`, `(<number> {+,-,*,/,%} <number>)`, `(- <number>)`, `(({float,double}) +<number>)`, `(<boolean> ? <number> : <number>)`,
			`Math.{min,max}(+<number>, +<number>)`, `Math.{abs,floor,round}(+<number>)`, `(real {+=,/=,=} <number>)`,
			`<ints>.mapToLong(x -> x).average().orElse(0)`, `<ints>.mapToDouble(x -> x / 8.0).sum()`,
		},
	},
	"boolean": {
		leaves: strings.Fields(`z !z true false boxedFlag`),
		branches: []string{
			`(+<number> {<,<=,>,>=,==,!=} <number>)`, `(+<int> {<,==,!=} <int>)`, `(<boolean> {&&,||,&,|,^} <boolean>)`, `(!<boolean> == <boolean>)`,
			`(<boolean> || <boolean> && <boolean>)`, `(<boolean> ? <boolean> : <boolean>)`, `((Object) <any> {==,!=} null)`,
			`((Object) <any> instanceof {Integer,Number,String,Comparable,CharSequence,Character,Byte,Double})`,
			`<string>.{equals,equalsIgnoreCase,startsWith,endsWith,contains}(<string>)`, `<string>.isEmpty()`,
			`{boxedInt,boxedByte,word,number}.equals(<any>)`, `Objects.equals(<any>, <any>)`, `{list,words}.contains(<any>)`,
			`map.containsKey(<any>)`, `<ints>.{anyMatch,allMatch,noneMatch}(x -> x > <int>)`,
		},
	},
	// Which object a string is. Concatenations are not empty, since JDKs differ on whether "" + "" is new.
	"same": {leaves: []string{`(<pear> {==,!=} <pear>)`}},
	"pear": {
		leaves: []string{`"pear"`, `"pear"`, `PEAR`, `pear`, `copied`, `("pe" + "ar")`, `(PE + 'a' + "r")`, `(stem + "ar")`, `text.substring(0, 4)`},
		branches: []string{
			`<pear>.{trim(),toString(),toLowerCase(),intern(),substring(0),concat("")}`, `String.valueOf(<pear>)`, `(log = <pear>)`, `((String) <pear>)`,
			`({true,z,!z} ? <pear> : <pear>)`, `(({true,z} ? "pe" : {"x",stem}) + "ar")`, `(((String) "pe") + "ar")`, `itself(<pear>)`,
			`new String(<pear>)`, `Stream.of(<pear>).filter(w -> w == w).findFirst().get()`,
		},
	},
	"string": {
		leaves: []string{`text`, `empty`, `padded`, `log`, `"pear"`, `"PEAR"`, `"e"`, `"\t\101\ud83d"`, `((String) word)`},
		branches: []string{
			`(<string> + <printable>)`, `(<printable> + <string>)`, `(<int> + <int> + <string> + <int>)`, `(<boolean> ? <string> : {<string>,<string>,none})`,
			`<string>.substring(<int> & 3)`, `<string>.substring(1, <int> & 7)`, `<string>.{trim,toUpperCase,toLowerCase}()`,
			`String.valueOf(<printable>)`, `(log += <printable>)`, `pick(<any>)`, `pick(<number>)`, `spread(<long>, {(Object) <any>,chars})`,
			`spread(+<long>, +<long>)`, `spread(<any>, <any>, <any>)`,
			`new StringBuilder().append(<printable>).append(chars).toString()`, `((Object) <any>).getClass().getSimpleName()`,
			`<strings>.collect(Collectors.joining("/"))`, `<ints>.collect(Collectors.toList()).toString()`,
		},
	},
	"printable": {leaves: strings.Fields(`<long> <int> <boolean> <string> d f number`)},
	"any": {
		leaves:   strings.Fields(`<int> <int> <long> <number> <boolean> <string> number word none noInt`),
		branches: []string{`<int>`, `<number>`, `<string>`, `((Object) (<boolean> ? <any> : <any>))`, `((Object) (<boolean> ? <int> : null))`, `map.get(<string>)`},
	},
	"ints": {
		leaves: []string{`list.stream()`, `Arrays.stream(ints).boxed()`, `words.stream().map(String::length)`, `map.values().stream().map(Long::intValue)`},
		branches: []string{
			`<ints>.filter(x -> x % {2,3,i} {==,!=} 0)`, `<ints>.map(x -> x {*,-,/} {i,SMALL,b})`, `<ints>.{distinct(),sorted(),skip(1),limit(3)}`,
			`<ints>.sorted(Comparator.reverseOrder())`, `<strings>.map(w -> w.hashCode())`,
		},
	},
	"strings": {
		leaves: []string{`words.stream()`, `map.keySet().stream()`},
		branches: []string{
			`<strings>.filter(w -> w.length() > {0,3})`, `<strings>.{distinct(),sorted()}`, `<ints>.map(x -> "#" + x)`,
			`<strings>.sorted(Comparator.comparing(String::length).thenComparing(w -> w))`,
		},
	},
}

var (
	hole   = regexp.MustCompile(`<[a-z]+>`)
	choice = regexp.MustCompile(`(\[\])?\{[^{}]*\}`)
	// A lambda's parameter must not have the name of one around it.
	parameter = regexp.MustCompile(`\b[xyw]\b`)
)

func generate(random *rand.Rand, kind string, depth int) string {
	forms := grammar[kind].leaves
	if branches := grammar[kind].branches; branches == nil {
		depth++
	} else if depth > 0 && random.IntN(8) > 0 {
		forms = branches
	}
	form := choice.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(options string) string {
		if strings.HasPrefix(options, "[]") { // an array's initialiser
			return options
		}
		all := strings.Split(strings.Trim(options, "{}"), ",")
		return all[random.IntN(len(all))]
	})
	form = parameter.ReplaceAllString(form, fmt.Sprint("${0}", random.Uint32()))
	return hole.ReplaceAllStringFunc(form, func(inner string) string {
		text := generate(random, strings.Trim(inner, "<>"), depth-1)
		if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "!") {
			return "(" + text + ")"
		}
		return text
	})
}

func writeCases(t *testing.T, expressions []string) string {
	const parameters, arguments = "int i, long l, double d, boolean z, String text", "i, l, d, z, text"
	var source, dispatch strings.Builder
	for n, expression := range expressions {
		fmt.Fprintf(&source, "String e%d(%s) { return show(%s); }\n", n, parameters, expression)
		fmt.Fprintf(&dispatch, "case %d: return e%d(%s);\n", n, n, arguments)
	}
	subject, err := os.ReadFile(filepath.Join(jvmtest.Root(), "testdata", "expressions", "differential", "Subject.java"))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for name, content := range map[string]string{
		"Subject.java": string(subject),
		"Cases.java": fmt.Sprintf(`package differential; import java.util.*; import java.util.stream.*;
			public class Cases extends Subject {
			%s String compute(int n, %s) { switch (n) { %s} return null; }
			public static void main(String[] args) { new Cases().run(%d, -7, 123456789012L, 2.5, true, "pear tree"); }
			}`, &source, parameters, &dispatch, len(expressions)),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

var (
	thrownClass = regexp.MustCompile(`java\.[a-z.]+\w+Exception`)
	// usesState finds the fields that expressions change.
	usesState = regexp.MustCompile(`counter|next|tiny|real|tally|log|cells`)
)

// asJavaShows words a result as Subject.show does.
func asJavaShows(result capture.Result) string {
	v := result.Value
	switch {
	case result.Status == capture.StatusNullBreak:
		return "threw java.lang.NullPointerException"
	case result.Status == capture.StatusNotFound && strings.Contains(result.Error, "is out of range"):
		return "threw java.lang.ArrayIndexOutOfBoundsException"
	case result.Status != capture.StatusOK:
		return "threw " + cmp.Or(thrownClass.FindString(result.Error), result.Error)
	case v.Kind == capture.KindNull:
		return "null"
	case v.Textual:
		var hex strings.Builder
		for _, unit := range mirror.Units(v.Text) {
			fmt.Fprintf(&hex, "%04x", unit)
		}
		return v.Type + " " + hex.String()
	}
	size := map[string]int{"float": 32, "java.lang.Float": 32, "double": 64, "java.lang.Double": 64}[v.Type]
	if number, err := strconv.ParseFloat(v.Text, size); size != 0 && err == nil && !math.IsNaN(number) {
		return fmt.Sprintf("%s %x", v.Type, math.Float64bits(number))
	}
	return v.Type + " " + v.Text
}

// TestAgainstJavac compares the type and value, or the exception, of generated expressions with what the JVM computes.
func TestAgainstJavac(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*seed, 0))
	kinds := []string{"int", "long", "number", "boolean", "string", "any"}
	expressions := make([]string, *cases)
	for n := range expressions {
		expressions[n] = generate(random, kinds[n%len(kinds)], 1+random.IntN(3))
	}
	for range *cases / 10 {
		expressions = append(expressions, generate(random, "same", random.IntN(3)))
	}
	folder := writeCases(t, expressions)
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, folder, "-g", "-nowarn")
		jvm := fixture.Listen(t, true, "differential.Cases")
		safe := newStop(mirrortest.Attach(t, fixture, jvm, "computed"))
		safe.scope.Reading.Limits.MaxStrLen = 100_000
		jvm.Expect(t, `(?m)^done`)
		wanted := regexp.MustCompile(`(?m)^= ([^\r\n]*)`).FindAllStringSubmatch(jvm.Output(), -1)
		if len(wanted) != len(expressions) {
			t.Fatalf("the JVM printed %d results for %d expressions", len(wanted), len(expressions))
		}
		free, answeredSafely := safe.at(capture.Eval), 0
		for n, expression := range expressions {
			if usesState.MatchString(expression) {
				free.expect(t, "reset() => <void> …")
			}
			// In safe mode an expression may be refused or admit to a guess, but must not come out differently otherwise.
			compiled, results := compile(t, expression), make([]capture.Result, 2)
			for i, s := range []stop{safe, free} {
				s.with(t, func(scope eval.Scope) { results[i], _ = compiled.Capture(scope) })
			}
			if strings.Contains(results[0].Error, "safeMode") || strings.Contains(results[0].Value.Note, "compared the text") {
				results = results[1:]
			} else {
				answeredSafely++
			}
			want := wanted[n][1]
			if at := slices.IndexFunc(results, func(r capture.Result) bool { return asJavaShows(r) != want }); at >= 0 {
				t.Errorf("%s\n got %s (%s)\nwant %s", expression, asJavaShows(results[at]), outcome(results[at]), want)
			}
		}
		if answeredSafely < len(expressions)/2 {
			t.Errorf("safe mode answered only %d of %d expressions", answeredSafely, len(expressions))
		}
	})
}
