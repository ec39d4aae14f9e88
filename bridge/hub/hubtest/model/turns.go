package model

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

// A Turn is one reply of a script.
type Turn func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error)

// Says answers in words.
func Says(text string) Turn {
	return func(context.Context, func(providers.Event)) (providers.Reply, error) {
		return providers.Reply{Text: text}, nil
	}
}

// Calls takes a tool's name and its JSON arguments, for each call.
func Calls(pairs ...string) Turn {
	return func(context.Context, func(providers.Event)) (reply providers.Reply, _ error) {
		for pair := range slices.Chunk(pairs, 2) {
			reply.Calls = append(reply.Calls,
				providers.Call{ID: fmt.Sprint("call", len(reply.Calls)), Name: pair[0], Arguments: pair[1]})
		}
		return reply, nil
	}
}

// Pays calls the tool "pay".
func Pays() Turn { return Calls("pay", "{}") }

// Writes calls write_file.
func Writes(path, content string) Turn {
	arguments, _ := json.Marshal(map[string]string{"path": path, "content": content})
	return Calls("write_file", string(arguments))
}

// WritesThree writes A to a.txt, B to b.txt and C to c.txt, in one reply.
func WritesThree() Turn {
	return Calls("write_file", `{"path":"a.txt","content":"A"}`, "write_file", `{"path":"b.txt","content":"B"}`,
		"write_file", `{"path":"c.txt","content":"C"}`)
}

// Spawns starts a sub-agent for each task, in one reply.
func Spawns(tasks ...string) Turn {
	var pairs []string
	for _, task := range tasks {
		pairs = append(pairs, "spawn_subagent", fmt.Sprintf(`{"task":%q}`, task))
	}
	return Calls(pairs...)
}

// Launches starts a job of this length through a hubtest.Launcher.
func Launches(d time.Duration) Turn {
	return Calls("launch", fmt.Sprintf(`{"seconds":%.0f}`, d.Seconds()))
}

// Runs runs a command through hubtest.ShTool.
func Runs(command string) Turn {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return Calls("sh", string(arguments))
}

// Fails is an error of the provider.
func Fails(kind providers.Kind) Turn {
	return func(context.Context, func(providers.Event)) (providers.Reply, error) {
		return providers.Reply{}, &providers.Error{Kind: kind, Message: "no luck"}
	}
}

// After waits, and then plays a turn.
func After(d time.Duration, then Turn) Turn {
	return func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
		if err := wait.Sleep(ctx, d); err != nil {
			return providers.Reply{}, err
		}
		return then(ctx, emit)
	}
}

// Streams writes a word a second.
func Streams(text string) Turn {
	return func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
		for _, word := range strings.SplitAfter(text, " ") {
			emit(providers.Event{Kind: providers.TextChunk, Text: word})
			if err := wait.Sleep(ctx, time.Second); err != nil {
				return providers.Reply{}, err
			}
		}
		return providers.Reply{Text: text}, nil
	}
}
