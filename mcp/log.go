package mcp

import (
	"context"
	"log/slog"

	"github.com/sirupsen/logrus"
)

// slogTo gives the SDK a logger. What it reports is the client's doing, so none of it is more than a warning.
func slogTo(log logrus.FieldLogger) *slog.Logger { return slog.New(logBridge{log}) }

type logBridge struct{ log logrus.FieldLogger }

func (logBridge) Enabled(context.Context, slog.Level) bool { return true }

func (b logBridge) Handle(_ context.Context, record slog.Record) error {
	log := b.log
	record.Attrs(func(attr slog.Attr) bool {
		log = log.WithField(attr.Key, attr.Value.Any())
		return true
	})
	if record.Level >= slog.LevelWarn {
		log.Warn(record.Message)
	} else {
		log.Debug(record.Message)
	}
	return nil
}

func (b logBridge) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		b.log = b.log.WithField(attr.Key, attr.Value.Any())
	}
	return b
}

func (b logBridge) WithGroup(string) slog.Handler { return b }
