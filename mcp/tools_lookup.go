package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultClasses = 100
	maxClasses     = 500
)

var (
	patternArg     = text("pattern", "Part of a name; case counts").alias("class", "name").needed()
	prefixArg      = text("prefix", "Part of a name; case counts").alias("filter", "pattern")
	classLimitArg  = integer("limit", "At most 500").unsigned().or(defaultClasses)
	classOffsetArg = integer("offset", "Classes to skip").unsigned()
)

func lookupTools() []tool {
	return []tool{
		{
			name: "list_debuggable_jvms", effect: reads, run: listJVMs, params: takes(maxBytesArg),
			doc: "List local JVM, Python and Node.js debug ports.",
		},
		{
			name: "resolve_class", effect: reads, run: inSession(resolveClass), params: takes(patternArg, proxiesArg, maxBytesArg),
			doc: "Find a loaded class's full name. Breakpoints do not need it.",
		},
		{
			name: "list_classes", effect: reads, run: inSession(listClasses),
			params: takes(prefixArg, proxiesArg, classLimitArg, classOffsetArg, maxBytesArg),
			doc:    "List loaded classes by name.",
		},
	}
}

// listJVMs keeps other runtimes apart, since programs written for jdb-mcp take each of processes for a JVM.
func listJVMs(ctx context.Context, c *call) (reply, error) {
	processes, err := c.client.Discover(ctx)
	return reply{
		items: len(processes), rest: leftOut(len(processes), "processes", "raise max_bytes"),
		show: func(v view) fields {
			jvms, others := []fields{}, []fields(nil)
			for _, process := range first(v, processes) {
				if process.Runtime == "jvm" {
					jvms = append(jvms, describeProcess(process))
				} else {
					others = append(others, describeOtherProcess(process))
				}
			}
			return fields{{"count", len(jvms)}, {"processes", jvms}}.withAny("others", others)
		},
	}, err
}

func describeOtherProcess(process target.Process) fields {
	described := fields{{"pid", process.PID}, {"runtime", process.Runtime}, {"name", process.Name}}
	if agent := process.Agent; agent != nil {
		return described.withAny("port", agent.Port).with("attachable", agent.Attachable)
	}
	return described
}

func describeProcess(process target.Process) fields {
	described := fields{{"pid", process.PID}, {"mainClass", process.Name}}
	agent := process.Agent
	if agent == nil {
		return described
	}
	server := "n"
	if agent.Server {
		server = "y"
	}
	return described.with("jdwp", fields{{"server", server}, {"address", agent.Address}, {"port", agent.Port}, {"attachable", agent.Attachable}})
}

func resolveClass(ctx context.Context, c *call) (reply, error) {
	classes, err := c.member.Classes(ctx, patternArg.in(c.args), proxiesArg.in(c.args))
	note := "use an fqcn as the class of a breakpoint"
	if len(classes) == 0 {
		note = "no loaded class matches; a breakpoint can still wait for one to load"
	}
	return reply{
		items: len(classes), rest: leftOut(len(classes), "classes", "give more of the name, or page with list_classes"),
		show: func(v view) fields {
			return fields{{"count", v.items}, {"candidates", each(first(v, classes), describeClass)}, {"note", note}}
		},
	}, err
}

func listClasses(ctx context.Context, c *call) (reply, error) {
	classes, err := c.member.Classes(ctx, prefixArg.in(c.args), proxiesArg.in(c.args))
	limit, offset := min(cmp.Or(classLimitArg.in(c.args), defaultClasses), maxClasses), classOffsetArg.in(c.args)
	page := classes[min(offset, len(classes)):min(offset+limit, len(classes))]
	return reply{
		items: len(page),
		rest: func(v view) string {
			return fmt.Sprintf("%d classes left out; go on with offset %d", len(page)-v.items, offset+v.items)
		},
		show: func(v view) fields {
			return fields{{"total", len(classes)}, {"count", v.items}, {"limit", limit}, {"offset", offset}, {"candidates", each(first(v, page), describeClass)}}
		},
	}, err
}

func describeClass(class target.Class) fields {
	return fields{
		{"fqcn", class.Name}, {"simpleName", class.Name[strings.LastIndexByte(class.Name, '.')+1:]},
		{"isProxy", class.Proxy}, {"isInterface", class.Interface}, {"prepared", class.Prepared},
	}
}
