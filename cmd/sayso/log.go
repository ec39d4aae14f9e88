package main

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/sayso/sayso/internal/secret"
)

// A logSink keeps secrets out of what is printed, including those that are learnt later.
type logSink struct {
	out     io.Writer
	secrets secret.Set
}

func (s *logSink) Write(line []byte) (int, error) {
	_, err := io.WriteString(s.out, s.secrets.Hide(string(line)))
	return len(line), err
}

// options hides secrets in each value before a handler quotes it. Quoting would change
// one that holds a quote, a backslash or a line break, and Write would not know it.
func (s *logSink) options(level slog.Level) *slog.HandlerOptions {
	return &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		var text string
		switch value := a.Value.Any().(type) {
		case string:
			text = value
		case []byte:
			text = string(value)
		default:
			text = fmt.Sprintf("%+v", value)
		}
		if hidden := s.secrets.Hide(text); hidden != text {
			a.Value = slog.StringValue(hidden)
		}
		return a
	}}
}

// A logStyle makes a command's log handler, given SAYSO_LOG_LEVEL.
type logStyle func(out *logSink, level slog.Level) slog.Handler

// textLog leaves out what is below floor, unless the operator is debugging.
func textLog(floor slog.Level) logStyle {
	return func(out *logSink, level slog.Level) slog.Handler {
		if level > slog.LevelDebug {
			level = max(level, floor)
		}
		return slog.NewTextHandler(out, out.options(level))
	}
}

// eventLog makes each line an event of sayso run --events.
func eventLog(out *logSink, level slog.Level) slog.Handler {
	return slog.NewJSONHandler(out, out.options(level)).WithAttrs([]slog.Attr{slog.String("type", "log")})
}

func noLog(*logSink, slog.Level) slog.Handler { return slog.DiscardHandler }
