package mcp

import (
	"context"
	"fmt"
	"strings"
)

var foldersArg = texts("folders", "Class folders outside its class path")

func reloadTools() []tool {
	return []tool{{
		name: "reload_classes", effect: destroys, run: inSession(reloadClasses), params: takes(foldersArg),
		doc: "After compiling, swap changed method bodies into the running JVM.",
	}}
}

func reloadClasses(ctx context.Context, c *call) (reply, error) {
	classes, err := c.member.Reload(ctx, foldersArg.in(c.args))
	if err != nil && len(classes) > 0 {
		err = fmt.Errorf("%w. Another JVM of the session had already taken %s", err, strings.Join(classes, ", "))
	}
	status, note := "reloaded", "a method that is running keeps its old code until it is called again; step with kind restart does that"
	if len(classes) == 0 {
		status, note = "unchanged", "no loaded class differs from its class file; compile first, or name the output in folders"
	}
	return reply{
		items: len(classes), rest: leftOut(len(classes), "names", "all were reloaded"),
		show: func(v view) fields {
			return fields{{"status", status}, {"count", len(classes)}}.withAny("classes", first(v, classes)).with("note", note)
		},
	}, err
}
