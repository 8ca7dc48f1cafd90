// Command bench runs workloads under Tandem and under other debuggers, and compares them with Tandem's goals.
// Run it with `make bench`; docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/demo/rig"
)

const (
	sources   = "testdata/workload/shop"
	mainClass = "shop.Workload"
	timeLimit = 45 * time.Minute

	measurementNames = "start,loopback,delay,inline,inline-delay,condition,loop,tomcat,memory,inline-memory,bytes,load,python,node"
)

// bench is the set-up that all measurements share.
type bench struct {
	tandem, peerJar string
	jdk, newJDK     rig.JDK
	tomcat          string // its home
	pythons, nodes  string // lists of interpreters
	classes         string
	line, loopLine  int // of the capture point, and of the loop's body
}

func main() {
	var b bench
	flag.StringVar(&b.tandem, "tandem", "bin/tandem", "Tandem's `binary`")
	flag.StringVar(&b.peerJar, "peer", "", "the `jar` of jdb-mcp 1.0.0")
	flag.StringVar((*string)(&b.jdk), "jdk", "", "the `home` of the JDK that runs the workload and jdb-mcp; the goals are for 17")
	flag.StringVar((*string)(&b.newJDK), "new-jdk", "", "the `home` of a JDK with virtual threads, for the loads")
	flag.StringVar(&b.tomcat, "tomcat", "", "the `home` of Tomcat 10")
	flag.StringVar(&b.pythons, "pythons", os.Getenv("TANDEM_TEST_PYTHONS"), "a `list` of Pythons with debugpy, separated as in PATH")
	flag.StringVar(&b.nodes, "nodes", "", "a `list` of Node.js executables, separated as in PATH")
	only := flag.String("only", os.Getenv("ONLY"), "take only these `measurements`, of "+measurementNames+"; make passes ONLY=…")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type measurement struct {
	name string
	take func(context.Context) ([]row, error)
}

// choose returns the measurements in a list of names, or all for an empty one.
func (b *bench) choose(only string) (chosen []measurement, err error) {
	all := []measurement{
		{"start", b.firstAnswer}, {"loopback", b.onLoopback}, {"delay", b.throughDelay},
		{"inline", b.inlineOnLoopback}, {"inline-delay", b.inlineThroughDelay}, {"condition", b.falseCondition},
		{"loop", b.stopInLoop}, {"tomcat", b.throughput},
		{"memory", b.memory}, {"inline-memory", b.inlineMemory}, {"bytes", b.replyBytes}, {"load", b.heavyLoads},
		{"python", b.python}, {"node", b.node},
	}
	if only == "" {
		return all, nil
	}
	for name := range strings.SplitSeq(only, ",") {
		at := slices.IndexFunc(all, func(m measurement) bool { return m.name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no measurement %q; give some of %s", name, measurementNames)
		}
		chosen = append(chosen, all[at])
	}
	return chosen, nil
}

// prepareJVM compiles the workload, and prints the JDK's version.
func (b *bench) prepareJVM(ctx context.Context) (err error) {
	if b.peerJar == "" {
		return errors.New("-peer is missing; `make bench` fetches jdb-mcp and passes it")
	}
	if err := b.jdk.Compile(ctx, sources, b.classes); err != nil {
		return err
	}
	if b.line, err = rig.Line(filepath.Join(sources, "Workload.java"), "CAPTURE"); err != nil {
		return err
	}
	if b.loopLine, err = rig.Line(filepath.Join(sources, "Workload.java"), "LOOP"); err != nil {
		return err
	}
	version, err := exec.CommandContext(ctx, b.jdk.Tool("java"), "-version").CombinedOutput()
	if err != nil {
		return err
	}
	java, _, _ := strings.Cut(string(version), "\n")
	fmt.Println(java)
	return nil
}

func (b *bench) run(only string) error {
	measurements, err := b.choose(only)
	if err != nil {
		return err
	}
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()

	fmt.Printf("%s/%s, %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if slices.ContainsFunc(measurements, func(m measurement) bool { return m.name != "python" && m.name != "node" }) {
		if b.classes, err = os.MkdirTemp("", "workload"); err != nil {
			return err
		}
		defer os.RemoveAll(b.classes)
		if err := b.prepareJVM(ctx); err != nil {
			return err
		}
	}

	// One that fails does not cost the figures of the others.
	var rows []row
	var failures []error
	for _, measurement := range measurements {
		fmt.Printf("measuring %s\n", measurement.name)
		more, err := measurement.take(ctx)
		if err == nil {
			rows = append(rows, more...)
			continue
		}
		if failures = append(failures, fmt.Errorf("%s: %w", measurement.name, err)); ctx.Err() != nil {
			break
		}
	}
	fmt.Println()
	return errors.Join(append(failures, report(os.Stdout, rows))...)
}
