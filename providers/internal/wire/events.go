package wire

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"time"
)

const (
	largestEvent = 8 << 20
	// drainTime is how long the end of a finished body may take to arrive.
	drainTime = 50 * time.Millisecond
)

// Events reads a body of server-sent events, each on one data line.
//
// It is laxer than the standard, and than go-sse, since model servers are. A
// strict parser drops a last event that no blank line follows, and an error
// that comes as plain JSON or on an "error:" line.
type Events struct {
	body  io.ReadCloser
	lines *bufio.Scanner
	stray []byte // the lines since the last event that are no part of the format
}

// NewEvents takes over body.
func NewEvents(body io.ReadCloser) *Events {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, largestEvent)
	return &Events{body: body, lines: lines}
}

// Next returns the next event's data, which is valid until the next call, or
// io.EOF. Plain text at the body's end, as when a server answers with one JSON
// object in place of a stream, is the last event.
func (e *Events) Next() ([]byte, error) {
	for e.lines.Scan() {
		line := bytes.TrimSpace(e.lines.Bytes())
		field, data, _ := bytes.Cut(line, []byte(":"))
		switch string(field) {
		case "", "event", "id", "retry":
		case "data":
			data = bytes.TrimSpace(data)
			if len(data) > 0 && e.lines.Err() == nil {
				e.stray = nil
				return data, nil
			}
		case "error": // older llama.cpp
			e.stray = slices.Concat([]byte(`{"error":`), data, []byte("}"))
			return e.takeStray(), nil
		default:
			e.stray = append(e.stray, line...)
		}
	}
	if err := e.lines.Err(); err != nil {
		return nil, err
	}
	if len(e.stray) > 0 {
		return e.takeStray(), nil
	}
	return nil, io.EOF
}

func (e *Events) takeStray() []byte {
	stray := e.stray
	e.stray = nil
	return stray
}

// Close waits a moment for the body's end, so that the connection can be used again.
func (e *Events) Close() error {
	timer := time.AfterFunc(drainTime, func() { e.body.Close() })
	defer timer.Stop()
	_, _ = io.CopyN(io.Discard, e.body, 1<<10)
	return e.body.Close()
}
