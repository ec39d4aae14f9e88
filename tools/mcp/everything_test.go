package mcp

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/tools"
)

// TestEverything runs against the protocol's reference server; see docs/mcp.md.
func TestEverything(t *testing.T) {
	program := os.Getenv("MCP_EVERYTHING")
	if program == "" {
		t.Skip("set MCP_EVERYTHING to the path of mcp-server-everything")
	}
	for kind, path := range map[string]string{"stdio": "", "streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(kind, func(t *testing.T) {
			fields := fmt.Sprintf(`"command":%q`, program)
			if path != "" {
				fields = `"url":"http://` + listen(t, program, kind) + path + `"`
			}
			g := one(t, "", fields)
			for _, c := range [][3]string{
				{"echo", `{"message":"héllo"}`, "Echo: héllo"},
				{"get-sum", `{"a":2,"b":3}`, "is 5"},
				{"get-sum", `{"a":"x"}`, "Error: "},
				{"get-tiny-image", `{}`, "[Picture 1]"},
				{"get-structured-content", `{"location":"Chicago"}`, `"temperature":`},
				{"get-resource-links", `{"count":2}`, "<demo://"},
				{"list_resources", `{}`, "Template: "},
				{"read_resource", `{"uri":"demo://resource/dynamic/blob/1"}`, "Resource 1"},
				{"trigger-long-running-operation", `{"duration":0.2,"steps":2}`, "completed"},
			} {
				if got, err := call(t.Context(), g, c[0], c[1]); err != nil || !strings.Contains(got, c[2]) {
					t.Errorf("%s gave %q, %v; want %q", c[0], got, err, c[2])
				}
			}
			if kind != "sse" {
				fillsForm(t, g)
			}
		})
	}
}

// fillsForm gives a name, and passes over every other field.
func fillsForm(t *testing.T, g tools.Group) {
	env := tools.Env{Ask: func(_ context.Context, q tools.Question) (string, error) {
		if len(q.Options) == 1 {
			return "Ann", nil
		}
		return q.Options[len(q.Options)-2], nil
	}}
	got, err := callIn(t.Context(), env, g, "trigger-elicitation-request", "{}")
	if err != nil || !strings.Contains(got, "Name: Ann") {
		t.Errorf("the form gave %q, %v", got, err)
	}
}

// listen starts the server on a free port, and returns its address.
func listen(t *testing.T, program, kind string) string {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = probe.Close()
	address := probe.Addr().(*net.TCPAddr)
	cmd := exec.CommandContext(t.Context(), program, kind)
	cmd.Env = append(os.Environ(), fmt.Sprint("PORT=", address.Port))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for range 300 {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			_ = conn.Close()
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return address.String()
}
