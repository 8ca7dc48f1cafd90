package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/demo/rig"
)

const (
	scriptSources      = "testdata/workload-scripts"
	scriptHitsPerRound = 1000
	scriptWarmUpRounds = 2
)

// values are the five of one hit, as text.
type values = [len(captures)]string

// script is the workload in Python or JavaScript, for one interpreter.
type script struct {
	interpreter, path string
	line              int
	captures          values
}

func newScript(interpreter, file, length string) (s script, err error) {
	s = script{interpreter: interpreter, captures: values{"call", "order.id", "order.customer.name", length, "order.customer.email"}}
	if s.path, err = filepath.Abs(filepath.Join(scriptSources, file)); err == nil {
		s.line, err = rig.Line(s.path, "CAPTURE")
	}
	return s, err
}

// reader is one way to get the values out of a script.
type reader struct {
	workload *workload
	// await returns once the debugger holds a number of hits in all, and read then gives those from a call on.
	await func(ctx context.Context, total int) error
	read  func(ctx context.Context, firstCall, count int) ([]values, error)

	calls int
	// delivered is, for each round, the microseconds a hit from the command until the debugger held them all.
	delivered []float64
}

// round returns the microseconds that a hit took by the workload's clock. A wrong or missing value is an error.
func (r *reader) round(ctx context.Context, count int) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	began := time.Now()
	nanos, err := r.workload.call(pooled, count)
	if err != nil {
		return 0, err
	}
	if err := r.await(ctx, r.calls+count); err != nil {
		return 0, err
	}
	r.delivered = append(r.delivered, time.Since(began).Seconds()*1e6/float64(count))
	hits, err := r.read(ctx, r.calls, count)
	if err != nil {
		return 0, err
	}
	r.calls += count
	return nanos / 1e3, checkValues(hits, r.calls-count, count)
}

func checkValues(hits []values, firstCall, count int) error {
	if len(hits) != count {
		return fmt.Errorf("%d hits came of %d", len(hits), count)
	}
	for i, got := range hits {
		if want := expected(pooled, firstCall+i); got != want {
			return fmt.Errorf("the hit of call %d has %q, want %q", firstCall+i, got, want)
		}
	}
	return nil
}

// direct starts a script under its runtime's own debugger.
type direct func(context.Context, *cleanups, script) (*reader, error)

// compareScript takes turns between Tandem and a direct way. It returns the time per hit, and rows for information.
func (b *bench) compareScript(ctx context.Context, s script, open direct) (micros pair[float64], more []row, err error) {
	var undo cleanups
	defer undo.close()
	var readers pair[*reader]
	if readers[tandem], err = b.throughTandem(ctx, &undo, s); err != nil {
		return micros, nil, fmt.Errorf("%s: %w", tandem, err)
	}
	if readers[peer], err = open(ctx, &undo, s); err != nil {
		return micros, nil, fmt.Errorf("the control: %w", err)
	}
	samples, err := takeTurns(scriptWarmUpRounds, rounds,
		side{tandem.String(), func() (float64, error) { return readers[tandem].round(ctx, scriptHitsPerRound) }},
		side{"the control", func() (float64, error) { return readers[peer].round(ctx, scriptHitsPerRound) }})
	if err != nil {
		return micros, nil, err
	}
	var delivered pair[float64]
	for t, r := range readers {
		micros[t], delivered[t] = median(samples[t]), median(r.delivered[scriptWarmUpRounds:])
	}
	return micros, []row{
		compared("  until the debugger holds it", "%.1f us", delivered),
		{name: "  hits checked, all there and right", figures: pair[string]{fmt.Sprint(readers[tandem].calls), fmt.Sprint(readers[peer].calls)}},
	}, nil
}

// throughTandem has an agent launch the script with one capture point.
func (b *bench) throughTandem(ctx context.Context, undo *cleanups, s script) (*reader, error) {
	server, err := b.startServer(ctx, tandem)
	if err != nil {
		return nil, err
	}
	undo.later(server.close)
	r := &reader{
		await: func(ctx context.Context, total int) error {
			return server.expect(ctx, inline, map[string]int{"hitCount": total})
		},
		read: func(ctx context.Context, firstCall, count int) (hits []values, err error) {
			for from, end := firstCall, firstCall+count; from < end; from += longPageSize {
				page, err := server.Call(ctx, "list_hits", rig.Args{
					"from_hit": from + 1, "to_hit": min(from+longPageSize, end), "limit": longPageSize, "max_bytes": longPageBytes,
				})
				if err != nil {
					return nil, err
				}
				for _, hit := range page.List("hits") {
					var got values
					for i := range got {
						got[i] = hit.Text(fmt.Sprintf("captures.%d.value.value", i))
					}
					hits = append(hits, got)
				}
			}
			return hits, nil
		},
	}
	r.workload, err = awaitWorkload(undo, func(controlPort string) error {
		_, err := server.Call(ctx, "start_session", rig.Args{
			"command":     []string{s.interpreter, s.path, controlPort},
			"breakpoints": []rig.Args{{"file": s.path, "line": s.line, "captures": s.captures}},
		})
		return err
	})
	return r, err
}

// arrivals is the reader of a direct way, whose hits come over a channel that holds a round of them.
func arrivals(hits <-chan values) *reader {
	var all []values
	return &reader{
		await: func(ctx context.Context, total int) error {
			for len(all) < total {
				select {
				case hit := <-hits:
					all = append(all, hit)
				case <-ctx.Done():
					return fmt.Errorf("%d hits came of %d: %w", len(all), total, ctx.Err())
				}
			}
			return nil
		},
		read: func(_ context.Context, firstCall, _ int) ([]values, error) { return slices.Clone(all[firstCall:]), nil },
	}
}
