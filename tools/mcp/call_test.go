package mcp

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp/mcptest"
)

func rendered(t *testing.T, raw string) tools.Result {
	var result protocol.CallToolResult
	if err := json.Unmarshal([]byte(raw), &result); err != nil {
		t.Fatal(err)
	}
	return render(t.Context(), &result, secret.NewSet(secretValue))
}

func TestResultsArriveWhole(t *testing.T) {
	text := func(s string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, s) }
	for _, c := range []struct{ content, structured, want string }{
		{"", "null", "(no output)"},
		{text(" {\n  \"a\": 1.50\n}\n"), `{"a":1.50}`, " {\n  \"a\": 1.50\n}\n"},
		{text("Found one."), `{"id": 12345678901234567891}`, "Found one.\n{\"id\":12345678901234567891}"},
		{text(`{"id":12345678901234567890}`), `{"id":12345678901234567891}`,
			"{\"id\":12345678901234567890}\n{\"id\":12345678901234567891}"},
		{text("7"), `{"result":"7"}`, "7"},
		{text("a") + "," + text(`{"b":1}`), `{"result":["a",{"b":1}]}`, "a\n{\"b\":1}"},
		{`{"type":"resource","resource":{"uri":"x:y","mimeType":"text/csv","blob":"YSxi"}}`, "null", "<x:y>\na,b"},
		{`{"type":"audio","mimeType":"audio/wav","data":"AAAA"}`, "null", "[audio/wav, 3 B, not shown]"},
		{`{"type":"image","mimeType":"image/png","data":"AAAA"}`, "null",
			"[image/png, 3 B, not shown: it is not a picture]"},
	} {
		if got := rendered(t, `{"content":[`+c.content+`],"structuredContent":`+c.structured+`}`).Text; got != c.want {
			t.Errorf("%s with %s gave %q", c.content, c.structured, got)
		}
	}
	long := strings.Repeat("x", tools.MaxResult-109) + secretValue + strings.Repeat("y", 200)
	if got := rendered(t, `{"content":[`+text(long)+`]}`).Text; strings.Contains(got, "s3c") {
		t.Errorf("the cut left part of a secret: %s", got[len(got)-80:])
	}
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)))
	data := base64.StdEncoding.EncodeToString(picture.Bytes())
	got := rendered(t, `{"content":[{"type":"image","mimeType":"image/jpeg","data":"`+data+`"}]}`)
	if got.Text != "[Picture 1]" || len(got.Images) != 1 || got.Images[0].MediaType != "image/png" {
		t.Errorf("got %q with %d pictures", got.Text, len(got.Images))
	}
}

func TestProgressExtendsTheTimeout(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		var lines []string
		h.Open, h.env.Progress = true, func(line string) { lines = append(lines, line) }
		got, err := h.call(h.start(""), "slow", "{}")
		if got != "Sorted" || len(lines) != 4 || lines[1] != "50% sorting" {
			t.Errorf("got %q, %v after %q", got, err, lines)
		}
		h.write(`{"mail":{"url":"` + mcptest.URL + `","timeout":30000}}`)
		h.fails(h.start(""), "slow", `"timeout" of 30 s`)
	})
}

func TestResourcesAndInstructions(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		h.Open = true
		s := h.start("")
		list, _ := h.call(s, "list_resources", "{}")
		read, _ := h.call(s, "read_resource", `{"uri":"mail://signature"}`)
		if list != "Signature <mail://signature>" || read != "<mail://signature>\nYours, Ann" {
			t.Errorf("got %q and %q", list, read)
		}
		h.fails(s, "read_resource", `"uri"`)
		g := h.start("").Groups()[0]
		if _, err := g.Load(t.Context()); err != nil || g.Instructions() != "Read before you send." {
			t.Errorf("after a restart: %q, %v", g.Instructions(), err)
		}
	})
}

func TestForms(t *testing.T) {
	const form = `{"required":["size"],"properties":{"size":{"type":"integer","maximum":8},` +
		`"day":{"type":"string","format":"date"},` +
		`"room":{"type":"string","default":"b",` +
		`"oneOf":[{"const":"a","title":"Attic"},{"const":"b","title":"Basement"}]}}}`
	for _, c := range []struct{ form, answers, want string }{
		{form, "Fill it in|9|1.5|4|Skip|attic", `"accept","content":{"room":"a","size":4}`},
		{form, "yes|2|31.1.|2027-01-31|Keep the default",
			`"accept","content":{"day":"2027-01-31","room":"b","size":2}`},
		{form, "Fill it in|Decline", `"decline"`},
		{form, "what is this?", `"decline"`},
		{form, "Fill it in|x|x|x", `"cancel"`},
		{`{"properties":{"a":{"type":"boolean","default":false},"b":{"type":"string"}}}`, "Use the defaults",
			`"accept","content":{"a":false}`},
		{`{"properties":{"a":{"type":"array","items":{"enum":["x","y"]}}}}`, "y, X",
			`"accept","content":{"a":["y","x"]}`},
		{`{"properties":{}}`, "Accept", `"accept","content":{}`},
		{form, "", `"cancel"`},
	} {
		atHome(t, "", func(t *testing.T, h *home) {
			var asked []string
			answers := strings.Split(c.answers, "|")
			if h.Open = true; c.answers != "" {
				h.env.Ask = func(_ context.Context, q tools.Question) (string, error) {
					time.Sleep(5 * time.Minute) // longer than the server's timeout
					asked = append(asked, q.Text)
					return answers[len(asked)-1], nil
				}
			}
			got, err := h.call(h.start(""), "book", `{"form":`+c.form+`}`)
			if got != `{"action":`+c.want+`}` ||
				c.answers != "" && (len(asked) != len(answers) || !strings.Contains(asked[0], `Book a \*room\*`)) {
				t.Errorf("%s gave %s, %v after %q", c.answers, got, err, asked)
			}
		})
	}
}

func TestQuestionNeverGoesToAnotherChat(t *testing.T) {
	c := &connection{calls: map[string]*activeCall{}}
	ann := &activeCall{token: "1", env: tools.Env{Chat: "ann"}}
	bob := &activeCall{token: "2", env: tools.Env{Chat: "bob"}}
	if c.track(ann); c.caller(t.Context()) != ann {
		t.Error("the only call was not found")
	}
	if c.track(bob); c.caller(t.Context()) != nil || c.caller(context.WithValue(t.Context(), callKey{}, bob)) != bob {
		t.Error("a question was given to a chat by guess")
	}
}

func TestAddedServersAndTiers(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		h.Open = true
		h.write(`{"a_b":{"command":"x"}}`)
		s := h.start("")
		for _, bad := range [][2]string{
			{"mail", "npx server"}, {"my mail", mcptest.URL},
			{"7", mcptest.URL}, {"A", mcptest.URL}, {"a_b_c", mcptest.URL},
		} {
			if s.Add(bad[0], bad[1]) == nil {
				t.Errorf("added %q", bad)
			}
		}
		first, again := s.Add("mail", mcptest.URL), s.Add("mail", mcptest.URL)
		if first != nil || again != nil || s.Add("mail", "https://other.test") == nil {
			t.Fatal("a server must be added once, and never replaced")
		}
		_, card, _ := h.propose(s, "read", "{}")
		gate := approval.Gate{Policy: approval.LowRisk, Grants: approval.Gate{}.Always(card.Request)}
		allowed := func(s *Servers) (names []string) {
			for _, name := range []string{"read", "slow", "send", "book"} {
				tool, p, _ := h.propose(s, name, "{}")
				p.Tool, p.Tier = tool.Name, tool.Tier
				if gate.Judge(p.Request).Rule != approval.NoRule {
					names = append(names, name)
				}
			}
			return names
		}
		if got := allowed(s); fmt.Sprint(got) != "[read slow]" || !strings.Contains(card.Note, "claim") {
			t.Errorf("the grant covers %v, with the note %q", got, card.Note)
		}
		if s.SetTier("mail", "slow", approval.HighRisk) != nil ||
			s.SetTier("MAIL", "mcp_mail_book", approval.LowRisk) != nil || s.SetTier("mail", "x", "") == nil {
			t.Error("tiers must be set for the tools that exist")
		}
		if got := allowed(h.start("")); fmt.Sprint(got) != "[read book]" {
			t.Errorf("after a restart, %v are allowed", got)
		}
		if s.Remove(t.Context(), "a_b") == nil || s.Remove(t.Context(), "mail") != nil ||
			len(s.Groups()) != 1 || len(h.start("").Groups()) != 1 {
			t.Error("only the added server must go")
		}
		if _, err := card.Execute(t.Context(), card.Approved()); err == nil || h.Count("read") != 0 {
			t.Errorf("a removed server was called: %v", err)
		}
	})
}
