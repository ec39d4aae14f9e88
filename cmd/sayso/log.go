package main

import (
	"io"
	"log/slog"

	"github.com/sayso/sayso/internal/secret"
)

// A logSink keeps secrets out of what is printed. They are known only once the parts that log exist.
type logSink struct {
	out     io.Writer
	secrets secret.Set
}

func (s *logSink) Write(line []byte) (int, error) {
	_, err := io.WriteString(s.out, s.secrets.Hide(string(line)))
	return len(line), err
}

// A logStyle makes a command's log handler, given SAYSO_LOG_LEVEL.
type logStyle func(out io.Writer, level slog.Level) slog.Handler

// textLog leaves out what is below floor, unless the operator is debugging.
func textLog(floor slog.Level) logStyle {
	return func(out io.Writer, level slog.Level) slog.Handler {
		if level > slog.LevelDebug {
			level = max(level, floor)
		}
		return slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})
	}
}

// eventLog makes each line an event of sayso run --events.
func eventLog(out io.Writer, level slog.Level) slog.Handler {
	return slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level}).WithAttrs([]slog.Attr{slog.String("type", "log")})
}

func noLog(io.Writer, slog.Level) slog.Handler { return slog.DiscardHandler }
