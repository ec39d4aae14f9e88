package connect_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/tools/mcp/mcptest"
)

// withMail restarts with a mail service within reach.
func withMail(w *hubtest.World) *mcptest.Service {
	mail := new(mcptest.Service)
	w.Network = mail
	w.Restart()
	return mail
}

// signInLink returns the page of the sign-in that waits, since the stand-ins show a link's text and not its address.
func signInLink(w *hubtest.World) (link string) {
	account, err := w.Disk.Values("mcp-account:mail")
	w.Must(err)
	quoted := regexp.MustCompile(`"https://login\.test[^"]*state=[^"]*"`).FindString(fmt.Sprint(account))
	w.Must(json.Unmarshal([]byte(quoted), &link))
	return link
}

func TestRunWaitsForASignInAcrossACrash(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		mail := withMail(w)
		w.Me.Ask("/mcp", "No MCP server")
		w.Has(w.Me.Ask("/mcp add mail "+mcptest.URL, "Added").Text, "Needs a sign-in", "paste")
		w.Script("Any mail?", model.Calls("mcp_mail_read", "{}"), model.Calls("mcp_mail_send", "{}"),
			model.Says("Replied."))
		w.Me.Say("Any mail?")
		w.Me.Offered("Not now")
		w.Crash()

		address := mail.Consent(signInLink(w))
		w.Me.Ask(strings.Replace(address, "state=", "state=old", 1), "could not use that address")
		w.Has(w.Me.Ask(address, "Signed in to").Text, "Connected", "read, slow, send")
		card := w.Me.CardWith("mcp_mail_read")
		w.Has(card.Text, "the server's claim")
		w.Me.Tap(card, "Always: read-only tools of mail")
		w.Me.Tap(w.Me.CardWith("mcp_mail_send"), "Approve")

		w.Me.Offered("Not now") // Sending needs a further scope.
		w.Crash()
		w.Serve(httptest.NewRequest(http.MethodGet, mail.Consent(signInLink(w)), nil))
		w.Me.Sees("Replied.")
		hubtest.Equal(w, "mails sent", mail.Count("send"), 1)
		requests, _ := json.Marshal(w.Asked())
		hubtest.Equal(w, "a code, a token or a link in a prompt",
			regexp.MustCompile(`(code|access|refresh)-[A-Z2-7]{26}|login\.test`).FindString(string(requests)), "")
		w.Lacks(w.Logs.String(), "access-", "code-")
	})
}

func TestSignInLinkStaysOutOfGroups(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		mail := withMail(w)
		group := w.Group(0, hubtest.Owner)
		w.Group(0, hubtest.Visitor).Ask("/mcp add mail "+mcptest.URL, "Only an owner")
		group.Ask("/mcp add mail "+mcptest.URL, "private chat")
		group.Ask("/mcp signin mail", "Anyone here")
		w.Script("Any mail?", model.Calls("mcp_mail_read", "{}"), model.Says("None."))
		w.Me.Ask("hello", "echo: hello")
		w.Crash()
		group.Say("Any mail?")
		group.Offered("Not now")
		w.Lacks(group.Text(), "sign-in page")
		w.Has(w.Me.Sees("for your request in a group").Text, "sign-in page")
		w.Me.Ask("/mcp", "sign-in page")
		w.Me.Say(mail.Consent(signInLink(w)))
		group.CardWith("mcp_mail_read")
	})
}

func TestServersAreManagedWithButtons(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		mail := withMail(w)
		mail.Open = true
		w.Me.Ask("/mcp add local npx server", "only in mcp.json")
		w.Me.Tap(w.Me.Ask("/mcp add mail <"+mcptest.URL+">", "Added"), "Tiers")
		w.Me.Tap(w.Me.Offered("low-risk"), "low-risk")
		w.Me.Sees("low-risk (6)")
		w.Me.Ask("/mcp tier mail send high-risk", "high-risk (1): send")
		w.Me.Ask("/mcp tier mail send safe", "must be read-only")

		w.Script("Book it", model.Calls("mcp_mail_book", `{"form":{"properties":{"size":{"type":"integer"}}}}`),
			model.Says("Booked."))
		w.Me.Ask("Book it", "Book a *room*?")
		w.Pass(10 * time.Minute)
		w.Me.Ask("4", "Booked.")
		w.Has(w.Heard(), `{"size":4}`)

		w.Has(w.Me.Ask("/mcp add typo https://mail.test/other", "typo").Text, "⚠️ Not working", "failed")
		w.Me.Tap(w.Me.Ask("/mcp mail", "Connected"), "Remove")
		w.Me.Sees("Removed mail")
		w.Lacks(w.Me.Ask("/mcp", "MCP servers").Text, "Connected")
	})
}
