package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

const (
	listResources = "list_resources"
	readResource  = "read_resource"
)

// withResourceTools adds the tools that reach a server's resources, unless it has tools of those names itself.
func withResourceTools(known []remoteTool) []remoteTool {
	for _, t := range []remoteTool{
		{Name: listResources, Description: "List this server's resources, such as documents and data, with their URIs.",
			Schema: json.RawMessage(`{"type":"object","properties":{"cursor":{"type":"string"}}}`)},
		{Name: readResource, Description: "Read one of this server's resources by its URI.",
			Schema: json.RawMessage(`{"type":"object","properties":{"uri":{"type":"string"}},"required":["uri"]}`)},
	} {
		if !slices.ContainsFunc(known, func(own remoteTool) bool { return own.Name == t.Name }) {
			t.ReadOnly, t.Resources = true, true
			known = append(known, t)
		}
	}
	return known
}

func resourceRequest(tool string, arguments json.RawMessage) (request, error) {
	var args struct{ URI, Cursor string }
	if json.Unmarshal(arguments, &args) != nil || tool == readResource && args.URI == "" {
		return nil, errors.New(`bad arguments: read_resource needs "uri", list_resources may have "cursor", ` +
			`and both are strings`)
	}
	return func(ctx context.Context, conn *connection, meta *protocol.Meta) (*protocol.CallToolResult, error) {
		if tool == listResources {
			return conn.listResources(ctx, protocol.Cursor(args.Cursor))
		}
		params := protocol.ReadResourceParams{URI: args.URI, Meta: meta}
		read, err := conn.client.ReadResource(ctx, protocol.ReadResourceRequest{Params: params})
		if err != nil {
			return nil, err
		}
		result := new(protocol.CallToolResult)
		for _, contents := range read.Contents {
			result.Content = append(result.Content, protocol.NewEmbeddedResource(contents))
		}
		return result, nil
	}, nil
}

// listResources gives one page. The first also has the templates, from which further URIs can be made.
func (c *connection) listResources(ctx context.Context, cursor protocol.Cursor) (*protocol.CallToolResult, error) {
	var request protocol.ListResourcesRequest
	request.Params.Cursor = cursor
	page, err := c.client.ListResourcesByPage(ctx, request)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, r := range page.Resources {
		lines = append(lines, link(r.Name, r.URI, r.Description))
	}
	if cursor == "" {
		// Many servers have none.
		templates, err := c.client.ListResourceTemplatesByPage(ctx, protocol.ListResourceTemplatesRequest{})
		if err == nil {
			for _, t := range templates.ResourceTemplates {
				if t.URITemplate != nil {
					lines = append(lines, "Template: "+link(t.Name, t.URITemplate.Raw(), t.Description))
				}
			}
		}
	}
	if page.NextCursor != "" {
		lines = append(lines, fmt.Sprintf("[For more, call again with the cursor %q.]", page.NextCursor))
	}
	return protocol.NewToolResultText(cmp.Or(strings.Join(lines, "\n"), "It has no resources.")), nil
}
