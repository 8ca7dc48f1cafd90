//go:build all

package probe

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
)

var (
	operands = strings.Fields(`n s big nothing none negativeZero symbol list sparse items bytes floats set map date boxed order loop lazy proxy heir
		trapped bare error 0 1 2 -1 1.5 .5e1 0x1F 0b11 1_000 3n NaN Infinity true false null undefined "" "1" "tea" 'a\x41\u{1F600}\ud800\n\q' [] ({})`)
	forms = strings.Split("(@)+(@) ¦ @ - @ ¦ @ * @ ¦ @ / @ ¦ @ % @ ¦ ((@) ** 2) ¦ @ < @ ¦ @ >= @ ¦ @ == @ ¦ @ != @ ¦ @ === @ ¦ @ & @ ¦ @ | @ ¦ @ ^ @ ¦ (@) << 2 ¦ @ >>> 1 ¦ "+
		"(@ && @) ¦ (@ || @) ¦ ((@) ?? (@)) ¦ (@ ? @ : @) ¦ (@, @) ¦ !@ ¦ - @ ¦ + @ ¦ ~@ ¦ typeof @ ¦ void @ ¦ @ in @ ¦ @ instanceof Error ¦ @ instanceof Object ¦ "+
		"`a${@}\\t${@}` ¦ [@, ...@] ¦ ({a: @, 'b c': n, [@]: 1, 2: s, n}) ¦ (@).length ¦ (@).size ¦ (@)?.self.name ¦ ((@)?.self).name ¦ (@)[@] ¦ (@)?.[@] ¦ (@).total ¦ "+
		"(@).at?.(@) ¦ (@).includes(@) ¦ (@).indexOf(@) ¦ (@).slice(@) ¦ (@).join(@) ¦ (@).get(@) ¦ (@).has(@) ¦ (@).toString() ¦ (@).getTime() ¦ (@).split(@) ¦ "+
		"list.at(@) ¦ sparse.includes(@) ¦ sparse.indexOf(@) ¦ [@, @].join(@) ¦ s.slice(@, @) ¦ sparse.map((n, i, all) => [n, i, all, @]) ¦ items.filter(s => @) ¦ "+
		"list.reduce((a, n) => a + @, @) ¦ list.reduce((n, s) => @) ¦ sparse.findIndex(n => @) ¦ (@).some(Boolean) ¦ list.map(n => list.map(s => @)) ¦ "+
		"Object.keys(@) ¦ Object.entries(@) ¦ Object.hasOwn(@, @) ¦ Array.from(@) ¦ [...(@).keys()] ¦ Math.max(@, ...list) ¦ String(@) ¦ Number(@) ¦ /^[a-z]+$/i.test(@)", " ¦ ")
)

func randomExpression(r *rand.Rand, depth int) string {
	if depth == 0 {
		return operands[r.IntN(len(operands))]
	}
	var out strings.Builder
	for i, part := range strings.Split(forms[r.IntN(len(forms))], "@") {
		if i > 0 {
			out.WriteString(randomExpression(r, r.IntN(depth)))
		}
		out.WriteString(part)
	}
	return out.String()
}

// TANDEM_TEST_ROUNDS asks for more than the usual 1,000 expressions.
func TestAnswersAreJavaScripts(t *testing.T) {
	p := start(t, "node")
	rounds, _ := strconv.Atoi(os.Getenv("TANDEM_TEST_ROUNDS"))
	const perRound = 200
	answered, valued := map[capture.Level]int{}, 0
	for round := range max(5, rounds) {
		r := rand.New(rand.NewPCG(1, uint64(round)))
		texts, references := make([]string, perRound), make([]string, perRound)
		for i := range texts {
			texts[i] = randomExpression(r, 3)
			references[i] = fmt.Sprintf("eval(%s)", literal(texts[i])) // V8 parses these itself
		}
		wants := p.captured("values", callValues, references, at(capture.Eval), Names{})
		for _, want := range wants {
			if want.Status == capture.StatusOK {
				valued++
			}
		}
		for _, level := range []capture.Level{capture.Safe, capture.Getters, capture.Eval} {
			before := p.run("ran")
			for i, got := range p.captured("values", callValues, texts, at(level), Names{}) {
				refused := level < capture.Eval && got.Status == capture.StatusNotFound && strings.HasSuffix(got.Error, "instead")
				if got.Status == capture.StatusOK {
					answered[level]++
				}
				if want := wants[i]; !refused && (got.Status == capture.StatusOK || want.Status == capture.StatusOK) && brief(got) != brief(want) {
					t.Errorf("%s at level %d\n got %s\nwant %s", texts[i], level, brief(got), brief(want))
				}
			}
			if level == capture.Safe && p.run("ran") != before {
				t.Errorf("round %d ran the program's code at Safe", round)
			}
		}
	}
	if t.Logf("%d have a value; answered by level: %v", valued, answered); answered[capture.Safe] < valued/2 {
		t.Error("Safe refuses most expressions")
	}
}
