package patch

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/js/probe"
)

//go:embed page/*.js
var files embed.FS

var library = sync.OnceValue(func() string {
	text := probe.Library()
	for name := range strings.FieldsSeq("courier frames errors vue page") {
		file, err := files.ReadFile("page/" + name + ".js")
		if err != nil {
			panic(err)
		}
		text += string(file)
	}
	return ascii(text)
})

type members = map[string]any

// installed is an expression for the runtime, which it installs unless the page or worker has it.
func (p *Patcher) installed() string {
	config := literal(members{
		"run": p.config.Run, "collector": p.config.Collector, "global": p.global,
		"heartbeatMs": Heartbeat.Milliseconds(), "maxTasks": MaxTasks, "maxLoaded": maxLoaded,
	})
	// The library takes the engine's own functions by their global names, which a script may have given to something else.
	return fmt.Sprintf("(globalThis.%s||(({%s})=>(()=>{'use strict';\n%sreturn installInPage(%s)})())(globalThis))", p.global, builtIns, library(), ascii(config))
}

const builtIns = "Array,BigInt,Boolean,Date,Error,Function,JSON,Map,Math,Number,Object,Promise,Reflect,RegExp,Set,String,Symbol,Uint8Array,Uint32Array,WeakMap"

// Runtime returns the script that Page's tag loads.
func (p *Patcher) Runtime() string {
	// It takes its tag out again, since a framework may expect the page to be as its server rendered it.
	return "try{document.currentScript.remove()}catch{}\ntry{" + p.installed() + ".takeSettings(" + ascii(literal(settingsOf(p.current()))) + ")}catch{}\n"
}

// settingsOf returns the Settings of page.js.
func settingsOf(points []*point, version int) members {
	return members{"version": version, "points": declarations(points)}
}

func declarations(points []*point) []members {
	all := make([]members, len(points))
	for i, b := range points {
		_, slots, _ := b.inline.Reader(probe.Names{}, nil, func(name string) string {
			if name == "e" || name == "$exception" {
				return ""
			}
			return "only e and $exception can be read at an uncaught error in a page, since its frames are gone"
		})
		all[i] = b.inline.Declaration(b.Breakpoint, b.reading)
		all[i]["id"], all[i]["version"], all[i]["exception"] = b.key, b.version, b.Place.Exception
		if b.Place.Exception != "" {
			all[i]["slots"] = slots
		}
	}
	return all
}

// handleFunction declares what a script's probes call. It is hoisted, so it is there even when a cycle of imports calls
// into a module that has not run. Where the runtime cannot be had, it gives one that does nothing.
func handleFunction(name, runtime string, manifest members) string {
	return fmt.Sprintf("function %s(){if(!%[1]s.__tandem){%[1]s.__tandem={hit(){},frame(){},top:0};try{%[1]s.__tandem=%s.load(%s)}catch{}}return %[1]s.__tandem}",
		name, runtime, ascii(literal(manifest)))
}
