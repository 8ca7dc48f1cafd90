package hub

import (
	"cmp"
	"io"
	"os"

	"github.com/sirupsen/logrus"
)

// maxLog bounds the log file, and the one older part that is kept beside it.
const maxLog = 1 << 20

// newLogger logs at the level that the environment names, else at the given one.
func newLogger(out io.Writer, level logrus.Level) *logrus.Logger {
	log := logrus.New()
	log.SetOutput(out)
	// The format for terminals would print a message's control characters as they are. This one quotes them.
	log.SetFormatter(&logrus.TextFormatter{DisableColors: true})
	log.SetLevel(level)
	if name := cmp.Or(os.Getenv("TANDEM_LOG"), os.Getenv("JDB_MCP_LOG")); name != "" {
		if level, err := logrus.ParseLevel(name); err == nil {
			log.SetLevel(level)
		} else {
			log.Warnf("unknown log level %q; set TANDEM_LOG to error, warn, info, debug or trace", name)
		}
	}
	return log
}

func (d runtimeDir) openLog() (*os.File, error) {
	return os.OpenFile(d.file(logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// boundedLog copies and truncates a full file. Renaming it would take along the hub's standard error, where the
// runtime reports a crash.
type boundedLog struct{ file *os.File }

func (l boundedLog) Write(entry []byte) (int, error) {
	kept := entry[:min(len(entry), maxLog)]
	if info, err := l.file.Stat(); err == nil && info.Size()+int64(len(kept)) > maxLog {
		if old, err := os.ReadFile(l.file.Name()); err == nil {
			_ = os.WriteFile(l.file.Name()+".1", old[max(0, len(old)-maxLog):], 0o600)
		}
		if err := os.Truncate(l.file.Name(), 0); err != nil {
			return 0, err
		}
	}
	if n, err := l.file.Write(kept); err != nil {
		return n, err
	}
	return len(entry), nil
}
