package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A prober is a model that answers a line of tool names by calling them all, without arguments.
type prober struct {
	rest http.Handler
	last atomic.Pointer[probe]
}

// A probe is a request to the prober.
type probe struct {
	Messages []struct{ Role, Content string }
	Tools    []struct{ Function struct{ Name string } }
}

func (p *prober) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request probe
	if json.Unmarshal(body, &request) != nil {
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.rest.ServeHTTP(w, r)
		return
	}
	p.last.Store(&request)
	newest := request.Messages[len(request.Messages)-1].Content
	delta := fmt.Sprintf(`{"content":"Done after %d messages."}`, len(request.Messages))
	if asked := regexp.MustCompile(`call these:(.*)`).FindStringSubmatch(newest); asked != nil {
		var calls []string
		for i, name := range strings.Fields(asked[1]) {
			calls = append(calls,
				fmt.Sprintf(`{"index":%d,"id":"c%[1]d","function":{"name":%q,"arguments":"{}"}}`, i, name))
		}
		delta = `{"tool_calls":[` + strings.Join(calls, ",") + `]}`
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"delta":%s,"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", delta)
}

// ask returns the last request that a message led to.
func (p *prober) ask(s *stage, chat telegramtest.Chat, text string) probe {
	answers := func() int { return strings.Count(fmt.Sprint(chat.Messages()), "Done after") }
	before := answers()
	chat.Say("/ask " + text)
	s.telegram.Until("the answer to "+text, func() bool { return answers() > before })
	return *p.last.Load()
}

// offered names the tools that are loaded, and those that the prompt lists.
func (p probe) offered() (names []string) {
	for _, tool := range p.Tools {
		names = append(names, tool.Function.Name)
	}
	_, index, _ := strings.Cut(p.Messages[0].Content, "More tools")
	index, _, _ = strings.Cut(index, "\n\n")
	for _, line := range regexp.MustCompile(`\n- ([\w*]+):`).FindAllStringSubmatch(index, -1) {
		names = append(names, strings.Replace(line[1], "mcp_shop_*", "mcp_shop_order", 1))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p probe) results() (all []string) {
	for _, m := range p.Messages {
		if m.Role == "tool" {
			all = append(all, m.Content)
		}
	}
	return all
}

// The commands have a table like this in package bridge.
func TestWhoReachesWhichTool(t *testing.T) {
	const (
		guests = "get_time web_fetch web_search "
		shared = guests +
			"read_file write_file edit_file delete_file move_file list_files grep send_file make_chart ask_user " +
			"set_reminder list_reminders cancel_reminder search_tools retrieve_tool_result manage_todos " +
			"update_task_state summarize_context "
		notes = "save_memory delete_memory recall_memory "
		// A tool that is in none of these lists counts as one for owners.
		owners = "execute_command http_request spawn_subagent create_trigger search_history load_skill save_skill " +
			"custom_tool mcp_shop_order "
	)
	s := newStage(t)
	model := &prober{rest: s.model}
	shop := server.NewMCPServer("shop", "1")
	shop.AddTool(mcp.NewTool("order"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("Ordered."), nil
	})
	s.write("mcp.json", fmt.Sprintf(`{"mcpServers":{"shop":{"url":%q,"tier":"read-only"}}}`,
		s.host(server.NewStreamableHTTPServer(shop))))
	s.write("tools.json",
		`{"tools":[{"name":"custom_tool","description":"Print.","tier":"read-only","argv":["echo","Printed."]}]}`)
	maps.Copy(s.env, map[string]string{
		"OPENAI_BASE_URL": s.host(model) + "/v1", "SEARXNG_URL": s.host(http.NotFoundHandler()),
		"TELEGRAM_ALLOWED_CHATS": "-1,-2",
		"SAYSO_MCP_CONFIG":       filepath.Join(s.dir, "mcp.json"),
		"SAYSO_TOOLS_CONFIG":     filepath.Join(s.dir, "tools.json"),
		"SAYSO_READ_PATHS":       filepath.Join(s.dir, "archive"), "SAYSO_SECRETS": "SHOP_TOKEN",
		"SHOP_TOKEN": "0123456789abcdef",
	})
	s.write("archive/taxes.txt", "the owner's words")
	s.start()
	const relative, visitor = 12, 13
	s.chat.Say("/invite")
	member := s.telegram.Private(relative)
	member.Say("/start " + regexp.MustCompile(`start=(\w+)`).FindStringSubmatch(s.chat.Await("works once").Text)[1])
	member.Await("You are a member")
	stranger := s.telegram.Private(visitor)
	stranger.Say("call these: get_time")

	own := model.ask(s, s.chat, "call these: mcp_shop_order custom_tool")
	s.holds(own.results()[0]+own.Messages[0].Content, "Ordered.", "SHOP_TOKEN", "archive")
	all := own.offered()
	for name := range strings.FieldsSeq(shared + notes + owners) {
		if !slices.Contains(all, name) {
			t.Errorf("an owner has no %s, only %v", name, all)
		}
	}
	for _, c := range []struct {
		role  string
		chat  telegramtest.Chat
		tools string
	}{
		{"member in private", member, shared + notes},
		{"member in a group", s.telegram.Group(-1, 0, relative), shared},
		{"guest", s.telegram.Group(-2, 0, visitor), guests},
	} {
		allowed := slices.Sorted(strings.FieldsSeq(c.tools))
		others := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(allowed, name) })
		got := model.ask(s, c.chat, "call these: "+strings.Join(others, " "))
		if !slices.Equal(got.offered(), allowed) {
			t.Errorf("a %s is offered\n%v, want\n%v", c.role, got.offered(), allowed)
		}
		for i, name := range others {
			s.holds(got.results()[i], fmt.Sprintf("there is no tool named %q", name))
		}
		if prompt := got.Messages[0].Content; strings.Contains(prompt, "SHOP_TOKEN") ||
			strings.Contains(prompt, s.dir) {
			t.Errorf("a %s's prompt names an owner's secret or path:\n%s", c.role, prompt)
		}
	}
	if got := stranger.Messages(); len(got) > 0 {
		t.Errorf("a stranger got %v", got)
	}
}

func TestAMemberReadsNeitherTheWorkspaceNorTheReadPaths(t *testing.T) {
	s := newStage(t)
	s.env["SAYSO_READ_PATHS"] = filepath.Join(s.dir, "archive")
	s.write("archive/taxes.txt", "the owner's words")
	s.write("work/diary.txt", "the owner's words")
	s.start()
	s.chat.Say("/invite")
	member := s.telegram.Private(12)
	member.Say("/start " + regexp.MustCompile(`start=(\w+)`).FindStringSubmatch(s.chat.Await("works once").Text)[1])
	for i, path := range []string{filepath.Join(s.dir, "archive", "taxes.txt"),
		filepath.Join(s.dir, "work", "diary.txt"), "diary.txt"} {
		member.Say(fmt.Sprintf(`read_file {"path":%s}`, quote(path)))
		s.telegram.Until("a refusal for "+path,
			func() bool { return strings.Count(fmt.Sprint(member.Messages()), "Done: Error") > i })
	}
}
