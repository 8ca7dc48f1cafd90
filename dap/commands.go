package dap

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// commandPrefix begins no expression. Commands are for editors that cannot send custom requests.
const commandPrefix = ":"

type command struct {
	name, help string
	run        func(ctx context.Context, member *session.Member, arguments []string) (string, error)
}

var commands = []command{
	{"reload", "replaces the code of the classes that were compiled anew; class folders may follow", reloadCommand},
	{"threads", "lists deadlocks and the threads that wait for a lock", threadsCommand},
}

func runCommand(ctx context.Context, member *session.Member, line string) (string, error) {
	words, err := launch.SplitArgs(line)
	if err != nil {
		return "", err
	}
	known := fmt.Sprintf("there is no command %.80s; the commands are", words[0])
	for _, c := range commands {
		if words[0] == commandPrefix+c.name {
			return c.run(ctx, member, words[1:])
		}
		known += fmt.Sprintf("\n%s%s %s", commandPrefix, c.name, c.help)
	}
	return "", errors.New(known)
}

func completeCommand(typed string) (found []target.Completion) {
	typed = strings.TrimPrefix(typed, commandPrefix)
	for _, c := range commands {
		if strings.HasPrefix(c.name, typed) {
			found = append(found, target.Completion{Name: c.name, Kind: "keyword", Detail: c.help, Replaces: len(typed)})
		}
	}
	return found
}

type reloadArguments struct {
	Folders []string `json:"folders"`
}

type reloadBody struct {
	Classes []string `json:"classes"`
}

func (c *connection) reloadClasses(ctx context.Context, member *session.Member, arguments reloadArguments) (any, error) {
	classes, err := member.Reload(ctx, arguments.Folders)
	return reloadBody{append([]string{}, classes...)}, err
}

// reloadCommand cannot be cancelled: a reload cut short would leave breakpoints unbound.
func reloadCommand(ctx context.Context, member *session.Member, folders []string) (string, error) {
	classes, err := member.Reload(context.WithoutCancel(ctx), folders)
	if len(classes) == 0 {
		return "No loaded class has changed. Compile first, or name the folder of the new classes.", err
	}
	return "Reloaded " + counted(len(classes), "class", "classes") + ".", err
}
