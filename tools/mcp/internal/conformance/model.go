package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type tool struct {
	Function struct {
		Name       string
		Parameters struct {
			Required []string
		}
	}
}

// model answers chat completions. It searches for the server's tools, calls the first, and says how that went.
func model(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Tools    []tool
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	var results []string
	for _, m := range request.Messages {
		if m.Role == "tool" {
			results = append(results, string(m.Content))
		}
	}
	first := slices.IndexFunc(request.Tools, func(t tool) bool {
		return strings.HasPrefix(t.Function.Name, "mcp_suite_")
	})
	switch last := strings.Join(results[max(len(results)-1, 0):], ""); {
	case len(results) == 0:
		stream(w, "tool_calls", toolCall(1, "search_tools", `{"query":"suite"}`))
	case len(results) == 1 && first >= 0:
		f, arguments := request.Tools[first].Function, []string{}
		for _, name := range f.Parameters.Required {
			arguments = append(arguments, fmt.Sprintf("%q:2", name)) // The suite's tools require only numbers.
		}
		stream(w, "tool_calls", toolCall(2, f.Name, "{"+strings.Join(arguments, ",")+"}"))
	case strings.Contains(last, "Error: ") && (len(results) > 1 || strings.Contains(last, "MCP server")):
		// A search may find nothing, as one scenario has no tools.
		stream(w, "stop", fmt.Sprintf(`{"content":%q}`, failed+" "+last))
	default:
		stream(w, "stop", fmt.Sprintf(`{"content":%q}`, worked+" "+last))
	}
}

func toolCall(id int, name, arguments string) string {
	const call = `{"index":0,"id":"call%d","type":"function","function":{"name":%q,"arguments":%q}}`
	return fmt.Sprintf(`{"tool_calls":[`+call+`]}`, id, name, arguments)
}

func stream(w http.ResponseWriter, finish, delta string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n",
		delta, finish)
}
