package launch

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// parseProcArgs reads macOS's kern.procargs2: the argument count, the executable, padding, the arguments, the
// environment, and the kernel's own words to the loader. A protected process shows its arguments only, and is not ok.
func parseProcArgs(raw []byte) (argv, env []string, ok bool) {
	const countSize = 4
	if len(raw) < countSize {
		return nil, nil, false
	}
	count := int(binary.NativeEndian.Uint32(raw))
	_, rest, _ := bytes.Cut(raw[countSize:], []byte{0})
	items := splitAtNUL(bytes.TrimLeft(rest, "\x00"))
	if count < 0 || count > len(items) {
		return nil, nil, false
	}
	argv, env = items[:count], items[count:]
	if end := slices.IndexFunc(env, endsEnvironment); end >= 0 {
		env = env[:end]
	}
	return argv, env, len(env) > 0
}

// endsEnvironment knows the kernel's first words, since only padding comes before them, and there may be none.
func endsEnvironment(item string) bool {
	name, _, _ := strings.Cut(item, "=")
	return item == "" || slices.Contains([]string{"pfz", "stack_guard", "malloc_entropy", "ptr_munge", "main_stack", "executable_file"}, name)
}
