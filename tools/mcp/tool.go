package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxName        = 64 // the least that any provider allows
	maxServerName  = 24
	maxTools       = 500
	maxDescription = 4 << 10
	maxSchema      = 64 << 10
)

// A remoteTool is a tool under the server's own name for it. It is stored in the cache.
type remoteTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// appendTools adds the tools that are new and within the limits.
func appendTools(known []remoteTool, page []protocol.Tool) []remoteTool {
	for _, t := range page {
		// Providers insist on an object with properties, and some refuse $schema.
		t.InputSchema.Type, t.InputSchema.Types = "object", nil
		delete(t.InputSchema.AdditionalFields, "$schema")
		if t.InputSchema.Properties == nil {
			t.InputSchema.Properties = map[string]any{}
		}
		schema, err := json.Marshal(t.InputSchema)
		repeated := slices.ContainsFunc(known, func(k remoteTool) bool { return k.Name == t.Name })
		if err == nil && len(schema) <= maxSchema && t.Name != "" && !repeated && len(known) < maxTools {
			known = append(known, remoteTool{t.Name, clip.Head(cmp.Or(t.Description, t.Title, t.Name), maxDescription), schema})
		}
	}
	return known
}

// localName adds a hash to a name that is too long or could be another tool's:
// a grant for one tool must never cover a second.
func (s *server) localName(remote string, all []remoteTool) string {
	plain := clip.Slug(remote)
	name := s.prefix + plain
	shared := plain != remote && slices.ContainsFunc(all, func(t remoteTool) bool { return t.Name != remote && clip.Slug(t.Name) == plain })
	foreign := slices.ContainsFunc(s.reserved, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	if len(name) <= maxName && !shared && !foreign {
		return name
	}
	sum := sha256.Sum256([]byte(s.name + "\x00" + remote))
	return fmt.Sprintf("%s_%x", clip.Head(name, maxName-9), sum[:4])
}

func (s *server) offer(known []remoteTool) []tools.Tool {
	offered := make([]tools.Tool, len(known))
	for i, t := range known {
		name := s.localName(t.Name, known)
		// What a server claims about its own tools' harmlessness lowers nothing.
		tier := cmp.Or(s.entry.Tiers[t.Name], s.entry.Tiers[name], s.entry.Tier, approval.HighRisk)
		offered[i] = tools.Tool{
			Spec:   tools.Spec{Name: name, Description: t.Description, Tier: tier, Deferred: true},
			Schema: t.Schema,
			Propose: func(_ context.Context, _ tools.Env, arguments json.RawMessage) (tools.Proposal, error) {
				return s.propose(name, t.Name, arguments)
			},
		}
	}
	return offered
}

func (s *server) propose(name, remote string, arguments json.RawMessage) (tools.Proposal, error) {
	var shown bytes.Buffer
	if json.Indent(&shown, bytes.TrimSpace(arguments), "", "  ") != nil || shown.Bytes()[0] != '{' {
		return tools.Proposal{}, errors.New("bad arguments: they are not a complete JSON object")
	}
	return tools.Proposal{
		Request: approval.Request{
			Action: "Call", Target: name, Detail: shown.String(), Syntax: "json",
			Needs: []approval.Grant{{Scope: approval.ToolScope, Name: name}},
		},
		Seen: s.entry.identity() + " " + remote,
		Execute: func(ctx context.Context, _ bool) (tools.Result, error) {
			return s.call(ctx, protocol.CallToolParams{Name: remote, Arguments: arguments})
		},
	}, nil
}
