package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// row is one figure for Tandem and for what it is compared with. One without a goal is for information.
type row struct {
	name    string
	figures pair[string]
	ratio   string
	goal    string
	met     bool
}

// compared is a row of figures of which less is better.
func compared(name, format string, figures pair[float64]) row {
	return row{
		name: name, figures: pair[string]{fmt.Sprintf(format, figures[tandem]), fmt.Sprintf(format, figures[peer])},
		ratio: fmt.Sprintf("%.1fx", figures[peer]/figures[tandem]),
	}
}

// single is a row of Tandem's figure alone.
func single(name, format string, figures ...any) row {
	return row{name: name, figures: pair[string]{tandem: fmt.Sprintf(format, figures...)}}
}

// timesLess is compared with the goal that the other figure is at least factor times Tandem's.
func timesLess(name, format string, figures pair[float64], factor float64) row {
	r := compared(name, format, figures)
	r.goal, r.met = fmt.Sprintf("%gx or more", factor), figures[tandem] > 0 && figures[peer] >= factor*figures[tandem]
	return r
}

// timesMore is compared with the goal that Tandem's figure is at most factor times the other.
func timesMore(name, format string, figures pair[float64], factor float64) row {
	r := timesLess(name, format, figures, 1/factor)
	r.ratio = fmt.Sprintf("%.2fx", figures[peer]/figures[tandem]) // with one digit, a miss would look like the goal
	return r
}

// report prints the table, and fails if a goal is missed.
func report(out io.Writer, rows []row) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\t%s\t%s or control\tratio\tgoal\t\n", tandem, peer)
	var missed []string
	for _, r := range rows {
		verdict := ""
		if r.met {
			verdict = "met"
		} else if r.goal != "" {
			verdict, missed = "MISSED", append(missed, r.name)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.name, r.figures[tandem], r.figures[peer], r.ratio, r.goal, verdict)
	}
	if err := table.Flush(); err != nil || len(missed) == 0 {
		return err
	}
	return fmt.Errorf("missed: %s", strings.Join(missed, "; "))
}

func median[T cmp.Ordered](samples []T) T {
	return quartile(samples, 2)
}

func quartile[T cmp.Ordered](samples []T, which int) T {
	return slices.Sorted(slices.Values(samples))[len(samples)*which/4]
}
