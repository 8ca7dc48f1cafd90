package jvm

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/discover"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Limits on what is read of a JVM's system properties.
const (
	maxProperties     = 2000
	maxPropertyLength = 16 << 10
)

const (
	commandProperty  = "sun.java.command" // the main class or jar, and the arguments
	launcherProperty = "sun.java.launcher"
)

var errNotWanted = errors.New("it runs none of the user's code")

// finishForked readies a JVM that something else has started. wants, if given, may turn it away by its command.
func (t *vmTarget) finishForked(ctx context.Context, wants func(javaCommand string) bool) error {
	if _, err := receive(ctx, t, t.startEvent); err != nil {
		return err
	}
	r := t.vm.NewReader(ctx)
	defer r.Close()
	properties := t.identify(r)
	command := properties[commandProperty]
	onlyAsked := command == "" && properties[launcherProperty] == "SUN_STANDARD" // as in java -version
	if wants != nil && (onlyAsked || !wants(command)) {
		return errNotWanted
	}
	return t.takeStock(r)
}

// identify names the JVM and its entry by its system properties, which it returns. Without them it is debugged all the same.
func (t *vmTarget) identify(r *mirror.Reader) map[string]string {
	properties, err := systemProperties(r, commandProperty, launcherProperty, "java.class.path", "user.dir")
	if err != nil {
		t.log.WithError(err).Debug("could not read a JVM's properties")
	}
	command := properties[commandProperty]
	main, _, _ := strings.Cut(command, " ")
	t.info.Name = main
	if words := strings.Fields(command); strings.HasPrefix(command, discover.SourceLaunchers) && len(words) > 1 {
		t.info.Name = filepath.Base(words[1])
		main = strings.TrimSuffix(t.info.Name, ".java")
	}
	if jar := properties["java.class.path"]; jar != "" && strings.HasPrefix(command+" ", jar+" ") {
		t.info.Name, main = filepath.Base(jar), ""
		if !filepath.IsAbs(jar) {
			jar = filepath.Join(properties["user.dir"], jar)
		}
		if t.local {
			main, _ = classpath.MainClass(jar)
		}
	}
	if main != "" {
		t.info.Entry = &target.Place{Class: main[strings.LastIndex(main, "/")+1:], Method: "main"}
	}
	return properties
}

// systemProperties reads fields, since a JVM that is held at its start can run no code.
func systemProperties(r *mirror.Reader, names ...string) (map[string]string, error) {
	system, err := r.JDKType("java.lang.System")
	if err != nil {
		return nil, err
	}
	field := system.Field("props")
	if field == nil {
		return nil, layout.ErrUnknownLayout
	}
	props, err := r.Static(field)
	if err != nil {
		return nil, err
	}
	class, err := r.TypeOf(props.Object())
	if err != nil {
		return nil, err
	}
	table, err := layout.Open(r, props.Object(), class)
	if table == nil {
		return nil, errors.Join(layout.ErrUnknownLayout, err)
	}
	entries, err := table.Entries(0, maxProperties)
	found := map[string]string{}
	r.Each(len(entries), func(i int) {
		if entries[i].Key.Tag != jdwp.TagString || entries[i].Value.Tag != jdwp.TagString {
			return
		}
		name, _ := layout.Name(r, entries[i].Key)
		if slices.Contains(names, name) {
			value, _ := r.Text(entries[i].Value.Object(), maxPropertyLength)
			found[name] = value.Value
		}
	})
	return found, err
}
