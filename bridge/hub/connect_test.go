package hub_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp"
	"github.com/sayso/sayso/tools/mcp/mcptest"
	"github.com/sayso/sayso/tools/skills"
)

// A mailWorld is a world that can reach a mail service.
type mailWorld struct {
	*world
	service *mcptest.Service
	servers *mcp.Servers
}

type storedValues struct{ *disk }

func (s storedValues) SetValue(scope, key, value string) error {
	return s.Commit(record.Change{Values: []record.Value{{Scope: scope, Key: key, Value: value}}})
}

func withMail(w *world) *mailWorld {
	m := &mailWorld{world: w, service: new(mcptest.Service)}
	for _, name := range []string{"mcp_mail_read", "mcp_mail_send", "mcp_mail_book"} {
		w.tools = append(w.tools, tools.Tool{Spec: tools.Spec{Name: name, Tier: approval.HighRisk}, Schema: json.RawMessage(`{"type":"object"}`),
			Propose: func(ctx context.Context, env tools.Env, arguments json.RawMessage) (tools.Proposal, error) {
				tool, err := tools.Registry{}.WithGroups(m.servers.Groups).Find(ctx, name)
				if err != nil {
					return tools.Proposal{}, err
				}
				p, err := tool.Propose(ctx, env, arguments)
				p.Tier = tool.Tier
				return p, err
			}})
	}
	m.crash()
	return m
}

// crash also loses all that the servers had in memory.
func (m *mailWorld) crash() {
	m.kill()
	m.servers, _ = mcp.Open(mcp.Config{Client: &http.Client{Transport: m.service}, Secrets: m.cfg.Secrets})
	m.Cleanup(m.servers.Close)
	must(m.T, m.servers.Attach(storedValues{m.disk}))
	m.cfg.Servers = m.servers
	m.start()
}

// consent opens the link that waits, and returns the address at which the browser ends.
func (m *mailWorld) consent() string {
	all, err := m.servers.List()
	must(m.T, err)
	return m.service.Consent(all[0].Link)
}

func TestRunWaitsForASignInAcrossACrash(t *testing.T) {
	onBoth(t, func(w *world) {
		m := withMail(w)
		w.me.ask("/mcp", "No MCP server")
		w.has(w.me.ask("/mcp add mail "+mcptest.URL, "Added").text, "Needs a sign-in", "paste")
		w.script("Any mail?", calls("mcp_mail_read", "{}"), calls("mcp_mail_send", "{}"), answer("Replied."))
		w.me.say("Any mail?")
		w.me.offered("Not now")
		m.crash()

		address := m.consent()
		w.me.ask(strings.Replace(address, "state=", "state=old", 1), "could not use that address")
		w.has(w.me.ask(address, "Signed in to").text, "Connected", "read, slow, send")
		card := w.me.cardWith("mcp_mail_read")
		w.has(card.text, "the server's claim")
		w.me.tap(card, "Always: read-only tools of mail")
		w.me.tap(w.me.cardWith("mcp_mail_send"), "Approve")

		w.me.offered("Not now") // Sending needs a further scope.
		m.crash()
		m.servers.Callback().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, m.consent(), nil))
		w.me.sees("Replied.")
		equal(w, "mails sent", m.service.Count("send"), 1)
		requests, _ := json.Marshal(w.asked())
		equal(w, "a code, a token or a link in a prompt", regexp.MustCompile(`(code|access|refresh)-[A-Z2-7]{26}|login\.test`).FindString(string(requests)), "")
		w.lacks(w.log.String(), "access-", "code-")
	})
}

func TestSignInLinkStaysOutOfGroups(t *testing.T) {
	onTelegram(t, func(w *world) {
		m := withMail(w)
		group := w.group(0, owner)
		w.group(0, visitor).ask("/mcp add mail "+mcptest.URL, "Only an owner")
		group.ask("/mcp add mail "+mcptest.URL, "private chat")
		group.ask("/mcp signin mail", "Anyone here")
		w.script("Any mail?", calls("mcp_mail_read", "{}"), answer("None."))
		w.me.ask("hello", "echo: hello")
		w.crash()
		group.say("Any mail?")
		group.offered("Not now")
		w.lacks(group.text(), "sign-in page")
		w.has(w.me.sees("for your request in a group").text, "sign-in page")
		w.me.ask("/mcp", "sign-in page")
		w.me.say(m.consent())
		group.cardWith("mcp_mail_read")
	})
}

func TestServersAreManagedWithButtons(t *testing.T) {
	onBoth(t, func(w *world) {
		m := withMail(w)
		m.service.Open = true
		w.me.ask("/mcp add local npx server", "only in mcp.json")
		w.me.tap(w.me.ask("/mcp add mail <"+mcptest.URL+">", "Added"), "Tiers")
		w.me.tap(w.me.offered("low-risk"), "low-risk")
		w.me.sees("low-risk (6)")
		w.me.ask("/mcp tier mail send high-risk", "high-risk (1): send")
		w.me.ask("/mcp tier mail send safe", "must be read-only")

		w.script("Book it", calls("mcp_mail_book", `{"form":{"properties":{"size":{"type":"integer"}}}}`), answer("Booked."))
		w.me.ask("Book it", "Book a *room*?")
		pass(10 * time.Minute)
		w.me.ask("4", "Booked.")
		w.has(w.heard(), `{"size":4}`)

		w.has(w.me.ask("/mcp add typo https://mail.test/other", "typo").text, "⚠️ It failed")
		w.me.tap(w.me.ask("/mcp mail", "Connected"), "Remove")
		w.me.sees("Removed mail")
		w.lacks(w.me.ask("/mcp", "MCP servers").text, "Connected")
	})
}

func TestSkillsAreSavedRunAndTakenBack(t *testing.T) {
	onBoth(t, func(w *world) {
		dir := w.TempDir()
		library := skills.Open(dir, w.cfg.Log)
		w.cfg.Skills, w.cfg.Policy, w.cfg.AutoApprove = library, approval.HighRisk, []string{"save_skill"}
		w.withTools(library.Tools()...)
		w.script("Learn it", calls("save_skill", `{"name":"bill","description":"Bill a client","instructions":"Add up the hours."}`), answer("Learnt."))
		learn := func() {
			w.me.say("Learn it")
			card := w.me.cardWith("Add up the hours.")
			equal(w, "buttons", strings.Join(card.labels, " "), "Approve Deny")
			w.me.tap(card, "Approve")
			w.me.rests()
			w.has(library.Index(), "- bill: ")
		}
		learn()
		w.me.ask("/undo", "bill/SKILL.md")
		w.lacks(library.Index(), "bill")
		learn()

		must(t, os.Mkdir(filepath.Join(dir, "deploy"), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, "deploy", "SKILL.md"), []byte("---\ndescription: Ship\ndisable-model-invocation: true\n---\nShip $ARGUMENTS."), 0o600))
		w.script("Ship v2.", answer("Shipped."))
		w.me.ask("/skills deploy v2", "Shipped.")
		w.me.ask("/skills remove deploy", "did not save")
		list := w.me.ask("/skills", "saved by the agent")
		w.has(list.text, "only you can start it")
		w.me.tap(list, "Open 1: bill")
		w.me.tap(w.me.offered("Remove"), "Remove")
		w.me.tap(w.me.offered("Delete it"), "Delete it")
		w.me.until("the skill is gone", func() bool { return !strings.Contains(library.Index(), "bill") })
	})
}
