package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	heavy "github.com/tandem-debug/tandem/internal/e2e/load"
)

const (
	goalPeakMB = 150
	// goalGrowth bounds the processor time for ten times the work. A quadratic path takes a hundred times as long.
	goalGrowth = 15
	// leastSeconds is the shortest time that is divided by, since the system counts in hundredths of a second.
	leastSeconds = 0.1
	// goalCreepKB bounds what the JVM gains when a load is repeated. An id costs it about 330 bytes, and it holds from
	// 20,000 to 40,000 of ours at any time, so its memory swings by some 7 MB.
	goalCreepKB = 8192
	// goalAnswer bounds the wait of a client that has no part in the load. A status waits up to 5 s for a busy JVM's hits.
	goalAnswer = 6 * time.Second

	loadSources   = "testdata/load"
	loadTimeLimit = 15 * time.Minute
)

var peakLine = regexp.MustCompile(`(?m)^VmHWM:\s+(\d+) kB`)

// strain is what one load cost.
type strain struct {
	peakMB, seconds float64
	slowestAnswer   time.Duration
	creepKB         int
}

// heavyLoads applies each load at a tenth of its size and in full. LOADS=map,string chooses some.
func (b *bench) heavyLoads(ctx context.Context) (rows []row, err error) {
	setup := heavy.Setup{Tandem: b.tandem, JDK: b.newJDK, Classes: b.classes}
	if setup.Sources, err = filepath.Abs(loadSources); err != nil {
		return nil, err
	}
	if err := b.jdk.Compile(ctx, filepath.Join(loadSources, "load"), b.classes); err != nil {
		return nil, err
	}
	for _, l := range heavy.All() {
		if chosen := os.Getenv("LOADS"); chosen != "" && !slices.Contains(strings.Split(chosen, ","), l.Name) {
			continue
		}
		name := fmt.Sprintf("%s, %d %s", l.Name, l.Size, l.Unit)
		tenth, err := apply(ctx, setup, l, l.Size/10)
		var full strain
		if err == nil {
			full, err = apply(ctx, setup, l, l.Size)
		}
		if err != nil { // the other loads still have their figures
			fmt.Printf("  %s: %v\n", name, err)
			rows = append(rows, single(name, "failed").gated("no failure", false))
			continue
		}
		fmt.Printf("  %s: %.0f MB, %.2f s\n", name, full.peakMB, full.seconds)
		rows = append(rows, strainRows(name, l, tenth, full)...)
	}
	if len(rows) == 0 {
		return nil, errors.New("LOADS names no load; docs/performance.md lists them")
	}
	return rows, nil
}

func (r row) gated(goal string, met bool) row {
	r.goal, r.met = goal, met
	return r
}

func strainRows(name string, l heavy.Load, tenth, full strain) []row {
	growth := full.seconds / max(tenth.seconds, leastSeconds)
	rows := []row{
		single(name+": peak RSS", megabytes, full.peakMB).gated(fmt.Sprintf("under %d MB", goalPeakMB), full.peakMB < goalPeakMB),
		row{
			name: "  " + l.Name + ": processor time, and for a tenth", ratio: fmt.Sprintf("%.1fx", growth),
			figures: pair[string]{fmt.Sprintf("%.2f s", full.seconds), fmt.Sprintf("%.2f s", tenth.seconds)},
		}.gated(fmt.Sprintf("%dx or less", goalGrowth), growth <= goalGrowth),
		single("  "+l.Name+": another client's longest wait", "%d ms", full.slowestAnswer.Milliseconds()).
			gated(fmt.Sprint("under ", goalAnswer), full.slowestAnswer < goalAnswer),
	}
	if l.Garbage {
		rows = append(rows, single("  "+l.Name+": the JVM's gain at a second time", "%d kB", full.creepKB).
			gated(fmt.Sprintf("under %d kB", goalCreepKB), full.creepKB < goalCreepKB))
	}
	return rows
}

// apply takes a scene of its own, so that no load inherits another's memory.
func apply(ctx context.Context, setup heavy.Setup, l heavy.Load, size int) (cost strain, err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeLimit)
	defer cancel()
	scene, err := heavy.Open(ctx, setup)
	if err != nil {
		return cost, err
	}
	defer scene.Close()
	time.Sleep(memoryAge)
	before, err := usage(scene)
	if err != nil {
		return cost, err
	}
	if err := scene.Run(ctx, l, size); err != nil {
		return cost, err
	}
	if cost, err = usage(scene); err != nil {
		return cost, err
	}
	cost.seconds, cost.slowestAnswer = cost.seconds-before.seconds, scene.SlowestAnswer
	if l.Garbage && size == l.Size {
		cost.creepKB, err = creep(ctx, scene, l)
	}
	return cost, err
}

// creep repeats a load. The first time has filled whatever is bounded.
func creep(ctx context.Context, scene *heavy.Scene, l heavy.Load) (kilobytes int, err error) {
	if _, err := scene.ProgramKB(); err != nil { // which loads the classes that measure
		return 0, err
	}
	before, err := scene.ProgramKB()
	if err != nil {
		return 0, err
	}
	if err := scene.Run(ctx, l, l.Size); err != nil {
		return 0, err
	}
	after, err := scene.ProgramKB()
	return after - before, err
}

// usage sums the processor time of Tandem's processes, and their peaks since it was last called. Only Linux keeps those.
func usage(scene *heavy.Scene) (sum strain, err error) {
	hub, err := scene.Hub.Process()
	if err != nil {
		return sum, err
	}
	processes := map[int32]*process.Process{hub.Pid: hub}
	for _, pid := range scene.ClientPIDs {
		client := &process.Process{Pid: int32(pid)}
		started, _ := client.Children() // the supervisor; having none is an error
		for _, p := range append(started, client) {
			processes[p.Pid] = p
		}
	}
	for pid, p := range processes {
		times, err := p.Times()
		if err != nil {
			return sum, err
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		match := peakLine.FindSubmatch(status)
		if match == nil {
			return sum, fmt.Errorf("the system does not tell the peak memory of process %d; this needs Linux", pid)
		}
		kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
		sum.peakMB, sum.seconds = sum.peakMB+kilobytes/(1<<10), sum.seconds+times.User+times.System
		const resetPeak = "5"
		if err := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte(resetPeak), 0); err != nil {
			return sum, err
		}
	}
	return sum, nil
}
