package watch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/printable"
)

const (
	// widestColumn bounds padding. A longer value is printed whole, and pushes the rest of its row aside.
	widestColumn = 48
	// slack is room for a column's values to grow before the heading must be printed again.
	slack = 2
	gap   = 2
)

// The lines of --json. Programs rely on them: add fields, and change none.
type (
	hitLine struct {
		Event string `json:"event"`
		capture.Hit
	}
	droppedLine struct {
		Event string `json:"event"`
		Count int    `json:"count"`
	}
	endLine struct {
		Event           string `json:"event"`
		Reason          string `json:"reason"`
		Hits            int    `json:"hits"`
		Dropped         int    `json:"dropped"`
		ExitCode        *int   `json:"exitCode,omitempty"`
		ConditionErrors int    `json:"conditionErrors,omitempty"`
		WhyNoHits       string `json:"whyNoHits,omitempty"`
	}
)

func jsonLine(line any) string {
	text, err := printable.JSON(line)
	if err != nil {
		panic(err) // all of the types above have a JSON form
	}
	return text
}

// table aligns rows that come over time. When a column must widen, the heading is printed again.
type table struct {
	heading []string
	widths  []int
}

func newTable(expressions []string) table {
	heading := []string{"#", "time", "thread"}
	for _, expression := range expressions {
		heading = append(heading, printable.Line(expression))
	}
	return table{heading: heading, widths: make([]int, len(heading))}
}

// fit makes room for the hits, and returns the heading if it is due.
func (t *table) fit(hits []capture.Hit) string {
	first, widened := t.widths[0] == 0, false
	widen := func(cells []string) {
		for i, cell := range cells[:min(len(cells), len(t.widths))-1] {
			if needed := min(displayWidth(cell), widestColumn); needed > t.widths[i] {
				t.widths[i], widened = needed+slack, true
			}
		}
	}
	widen(t.heading)
	for _, hit := range hits {
		widen(cellsOf(hit))
	}
	switch {
	case first:
		return t.line(t.heading)
	case widened:
		return "\n" + t.line(t.heading)
	}
	return ""
}

func (t *table) row(hit capture.Hit) string { return t.line(cellsOf(hit)) }

func (t *table) line(cells []string) string {
	var out strings.Builder
	for i, cell := range cells {
		if out.WriteString(cell); i < len(cells)-1 {
			out.WriteString(strings.Repeat(" ", gap+max(0, t.widths[i]-displayWidth(cell))))
		}
	}
	return out.String() + "\n"
}

func cellsOf(hit capture.Hit) []string {
	cells := []string{strconv.Itoa(hit.Ordinal), time.UnixMilli(hit.TimestampMs).Format("15:04:05.000"), printable.Line(hit.Thread)}
	for _, result := range hit.Captures {
		cells = append(cells, printable.Line(result.String()))
	}
	return cells
}

func displayWidth(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// inFlags words a refusal for the command line, where allowEval has another name.
func inFlags(text string) string {
	return strings.NewReplacer("set allowEval", "pass --allow-eval", "without allowEval", "without --allow-eval").Replace(text)
}

func rewordErrors(hits []capture.Hit) {
	for i, hit := range hits {
		hits[i].Captures = slices.Clone(hit.Captures) // they may be the store's own
		for at, result := range hit.Captures {
			if result.Error != "" {
				hits[i].Captures[at].Error = inFlags(result.Error)
			}
		}
	}
}

func hits(count int) string {
	if count == 1 {
		return "1 hit"
	}
	return fmt.Sprintf("%d hits", count)
}
