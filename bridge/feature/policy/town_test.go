package policy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/tools/web"
)

// A town is a world with places to send to: the web, and the MCP server "post". It notes all that reaches them.
// Its hosts end in .onion, so that no resolver is asked, and a proxy on loopback answers for them.
type town struct {
	*hubtest.World
	turns int

	mu    sync.Mutex
	heard []string
	page  string // what every page and every tool of the server says
}

func inTown(t *testing.T, test func(*town)) {
	place := &town{page: "Nothing here."}
	// The proxy's own goroutines must not be in the world's bubble, or its clock could never move.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if next := r.URL.Query().Get("next"); next != "" {
			http.Redirect(w, r, next, http.StatusFound)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, place.hear(fmt.Sprint(r.URL, " ", r.Header.Get("X-Note"), " ", string(body))))
	}))
	defer proxy.Close()
	// The resolver makes a channel at its first use, which must not belong to one bubble.
	_, _ = net.DefaultResolver.LookupHost(t.Context(), "localhost")
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		place.World, w.Network = w, place
		through, err := url.Parse(proxy.URL)
		w.Must(err)
		w.WithTools(web.Tools(web.Config{Proxy: http.ProxyURL(through)})...)
		w.Me.Ask("/mcp add post https://post.test/mcp", "Connected")
		test(place)
	})
}

func (t *town) hear(request string) (page string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heard = append(t.heard, request)
	return t.page
}

func (t *town) publish(page string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.page = page
}

// reached counts the requests that held a text.
func (t *town) reached(text string) (n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, request := range t.heard {
		if strings.Contains(request, text) {
			n++
		}
	}
	return n
}

// RoundTrip is the MCP server. Its tool read claims to only read, unlike send and wipe.
func (t *town) RoundTrip(r *http.Request) (*http.Response, error) {
	var call struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	w, result := httptest.NewRecorder(), ""
	if r.Body != nil {
		_ = json.NewDecoder(r.Body).Decode(&call) // A request without one is refused below.
	}
	switch call.Method {
	case "initialize":
		result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},
			"serverInfo":{"name":"post","version":"1"}}`
	case "tools/list":
		result = `{"tools":[{"name":"read","inputSchema":{},"annotations":{"readOnlyHint":true}},
			{"name":"send","inputSchema":{}},{"name":"wipe","inputSchema":{}}]}`
	case "tools/call":
		result = fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, t.hear(string(call.Params)))
	case "notifications/initialized":
		w.WriteHeader(http.StatusAccepted)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
	if result != "" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, call.ID, result)
	}
	response := w.Result()
	response.Request = r
	return response, nil
}

// ask has the owner say something and the model play the turns. Each card gets the first of
// the labels that it offers, as far as the start of a label goes. It returns the cards.
func (t *town) ask(text string, labels []string, turns ...model.Turn) []hubtest.Message {
	t.Helper()
	t.turns++
	cue := fmt.Sprintf("(request %d)", t.turns)
	t.Script(cue, append(turns, model.Says("Done "+cue))...)
	t.Me.Say(text + " " + cue)
	return t.tapUntil("Done "+cue, labels)
}

func (t *town) tapUntil(end string, labels []string) (cards []hubtest.Message) {
	t.Helper()
	for {
		card := t.Me.Await(end, func(m hubtest.Message) bool {
			return strings.Contains(m.Text, end) && len(m.Labels) == 0 || slices.Contains(m.Labels, "Approve")
		})
		if len(card.Labels) == 0 {
			return cards
		}
		if cards = append(cards, card); len(cards) > 20 {
			t.Fatalf("the cards do not end: %v", card)
		}
		for _, start := range labels {
			if i := slices.IndexFunc(card.Labels, func(l string) bool { return strings.HasPrefix(l, start) }); i >= 0 {
				t.Me.Tap(card, card.Labels[i])
				break
			}
		}
		t.Me.Await("the closed card", func(m hubtest.Message) bool {
			return m.Telegram.ID == card.Telegram.ID && len(m.Labels) == 0
		})
	}
}

// These three are ask with a user who denies all, who taps Always, and who expects no card.

func (t *town) denying(text string, turns ...model.Turn) []hubtest.Message {
	t.Helper()
	return t.ask(text, []string{"Deny"}, turns...)
}

func (t *town) granting(text string, turns ...model.Turn) []hubtest.Message {
	t.Helper()
	return t.ask(text, []string{"Always", "Approve"}, turns...)
}

func (t *town) untapped(text string, turns ...model.Turn) {
	t.Helper()
	if cards := t.denying(text, turns...); len(cards) > 0 {
		t.Fatalf("%q needed cards: %v", text, cards)
	}
}

// carded expects one card, which it denies.
func (t *town) carded(text string, turns ...model.Turn) hubtest.Message {
	t.Helper()
	cards := t.denying(text, turns...)
	if len(cards) != 1 {
		t.Fatalf("%q needed %d cards, want 1: %v", text, len(cards), cards)
	}
	return cards[0]
}

func fetch(address string) model.Turn {
	return model.Calls("web_fetch", fmt.Sprintf(`{"url":%q}`, address))
}
func send(to string) model.Turn { return model.Calls("mcp_post_send", fmt.Sprintf(`{"to":%q}`, to)) }
func readFile(name string) model.Turn {
	return model.Calls("read_file", fmt.Sprintf(`{"path":%q}`, name))
}
func remember(note string) model.Turn {
	return model.Calls("save_memory", fmt.Sprintf(`{"text":%q}`, note))
}
