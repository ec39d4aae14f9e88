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
	// ReadOnly is the server's claim.
	ReadOnly bool `json:"read_only,omitempty"`
	// Resources marks a tool that Sayso adds, for the server's resources.
	Resources bool `json:"resources,omitempty"`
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
			known = append(known, remoteTool{
				Name:        t.Name,
				Description: clip.Head(cmp.Or(t.Description, t.Title, t.Name), maxDescription), Schema: schema,
				ReadOnly: t.Annotations.ReadOnlyHint != nil && *t.Annotations.ReadOnlyHint,
			})
		}
	}
	return known
}

// localName is the name that the model sees. It adds a hash to a name that is too long or could be another tool's:
// a grant for one tool must never cover a second.
func (s *server) localName(remote string, all []remoteTool) string {
	plain := clip.Slug(remote)
	name := s.prefix + plain
	shared := plain != remote && slices.ContainsFunc(all, func(t remoteTool) bool {
		return t.Name != remote && clip.Slug(t.Name) == plain
	})
	foreign := slices.ContainsFunc(s.reserved, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	if len(name) <= maxName && !shared && !foreign {
		return name
	}
	sum := sha256.Sum256([]byte(s.name + "\x00" + remote))
	return fmt.Sprintf("%s_%x", clip.Head(name, maxName-9), sum[:4])
}

// tier gives a tool's tier, and whether that was chosen for this very tool. A chat's
// choice overrules the file's. What a server claims of its tools lowers nothing. s.mu is held.
func (s *server) tier(t remoteTool) (tier approval.Tier, own bool) {
	for _, from := range []tiers{s.chosen, s.entry.tiers} {
		single := cmp.Or(from.Tiers[t.Name], from.Tiers[s.localName(t.Name, s.known.Tools)])
		tier = cmp.Or(single, from.Tier)
		if tier != "" {
			return tier, single != ""
		}
	}
	return approval.HighRisk, false
}

func (s *server) claimsReadOnly(tool string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.known.Tools, func(t remoteTool) bool { return t.Name == tool && t.ReadOnly })
}

// tools wraps the known tools that the entry does not hide. s.mu is held.
func (s *server) tools() (offered []tools.Tool) {
	for _, t := range s.known.Tools {
		if s.entry.hides(t.Name) {
			continue
		}
		name := s.localName(t.Name, s.known.Tools)
		tier, own := s.tier(t)
		if own && tier == approval.HighRisk {
			t.ReadOnly = false // An owner has raised this very tool, so a grant for read-only tools must not cover it.
		}
		offered = append(offered, tools.Tool{
			Spec:   tools.Spec{Name: name, Description: t.Description, Tier: tier, Deferred: true},
			Schema: t.Schema,
			Propose: func(_ context.Context, env tools.Env, arguments json.RawMessage) (tools.Proposal, error) {
				return s.propose(env, name, tier, t, arguments)
			},
		})
	}
	return offered
}

func (s *server) propose(
	env tools.Env, name string, tier approval.Tier, t remoteTool, arguments json.RawMessage,
) (tools.Proposal, error) {
	var shown bytes.Buffer
	if json.Indent(&shown, bytes.TrimSpace(arguments), "", "  ") != nil || shown.Bytes()[0] != '{' {
		return tools.Proposal{}, errors.New("bad arguments: they are not a complete JSON object")
	}
	send, err := requestFor(t, arguments)
	if err != nil {
		return tools.Proposal{}, err
	}
	card := approval.Request{
		Action: "Call", Target: name, Detail: shown.String(), Syntax: "json",
		Reach: approval.ServerReach(s.id(), t.ReadOnly || tier == approval.ReadOnly, t.Schema, arguments),
	}
	if t.ReadOnly {
		card.Note = "That this tool only reads is the server's claim, which I cannot check. " +
			"Always covers all its tools that claim so."
	}
	return tools.Proposal{
		Request: card,
		Seen:    s.entry.identity() + " " + t.Name,
		Execute: func(ctx context.Context, _ approval.Reach) (tools.Result, error) {
			return s.call(ctx, env, t, send)
		},
	}, nil
}

func requestFor(t remoteTool, arguments json.RawMessage) (request, error) {
	if t.Resources {
		return resourceRequest(t.Name, arguments)
	}
	return func(ctx context.Context, conn *connection, meta *protocol.Meta) (*protocol.CallToolResult, error) {
		params := protocol.CallToolParams{Name: t.Name, Arguments: arguments, Meta: meta}
		return conn.client.CallTool(ctx, protocol.CallToolRequest{Params: params})
	}, nil
}
