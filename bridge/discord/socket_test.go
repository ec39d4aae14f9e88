package discord

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/tools"
)

func (w *world) identifiesArePaced() {
	w.Helper()
	var last time.Time
	for _, l := range w.discord.Logins() {
		if !l.Resume {
			w.expect(l.At.Sub(last) >= identifyGap, "an IDENTIFY came %v after the last", l.At.Sub(last))
			last = l.At
		}
	}
}

func TestStartWithoutTheIntentIdentifiesTwice(t *testing.T) {
	offline(t, func(w *world) {
		w.discord.Set(discordtest.Settings{NoContentIntent: true, IdentifyGap: identifyGap})
		w.start()
		w.expect(w.logins() == "II" && strings.Contains(w.bot.HearingLimit(), "Message Content"), "logins: %s",
			w.logins())
		w.identifiesArePaced()
	})
}

func TestInvalidSessionIsNotAnsweredAtOnce(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.dm()
		before := w.event(chat.Say("before")).ID
		w.discord.Set(discordtest.Settings{IdentifyGap: 12 * time.Second})
		w.discord.InvalidateSession()
		w.got(before, chat.Say("during"))
		w.expect(w.logins() == "IIII" && w.bot.Health() == nil, "logins: %s", w.logins())
		w.identifiesArePaced()
	})
}

func TestOnlyASecondLoginIsStoppedUnderTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			defer socket.Close()
			_, _ = io.Copy(io.Discard, socket.NetConn())
		}
	}))
	defer server.Close()
	dialer := New(Config{}).dialer(t.Context(), &login{})
	dialer.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	socket, response, err := dialer.Dial(strings.Replace(server.URL, "https", "wss", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer socket.Close()
	identify, heartbeat := newSession(discordtest.Token, nil).Identify, map[string]int64{"op": 1, "d": 1 << 62}
	for i, frame := range []any{identify, heartbeat, heartbeat, identify} {
		if err := socket.WriteJSON(frame); (err != nil) != (i == 3) {
			t.Errorf("frame %d: %v", i, err)
		}
	}
}

func TestADayOfShortSessionsKeepsTheToken(t *testing.T) {
	online(t, func(w *world) {
		// Each sound session resets the backoff, and the next minute's logins are all refused.
		for day := time.Now().Add(24 * time.Hour); time.Now().Before(day); {
			w.discord.Set(discordtest.Settings{IdentifyGap: time.Hour})
			w.discord.EndSession()
			time.Sleep(40 * time.Second)
			w.discord.Set(discordtest.Settings{})
			time.Sleep(5 * time.Minute)
		}
		n := strings.Count(w.logins(), "I")
		w.expect(n > 500 && n < 1000, "%d IDENTIFYs", n)
	})
}

func TestResumeGoesWhereDiscordSaid(t *testing.T) {
	online(t, func(w *world) {
		for _, interrupt := range []func(){w.discord.Disconnect, w.discord.EndSession} {
			interrupt()
			time.Sleep(time.Minute)
		}
		w.expect(w.logins() == "IRRI", "logins: %s", w.logins())
		for _, l := range w.discord.Logins() {
			w.expect(l.AtResumeURL == l.Resume, "login: %+v", l)
		}
	})
}

// dialThrough gives the bot a client whose connections pass through wrap first.
func (w *world) dialThrough(wrap func(address string, conn net.Conn) net.Conn) *http.Client {
	direct := w.discord.Client.Transport.(*http.Transport).DialContext
	client := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network,
		address string) (net.Conn, error) {
		conn, err := direct(ctx, network, address)
		return wrap(address, conn), err
	}}}
	w.Cleanup(client.CloseIdleConnections)
	return client
}

// socksProxy speaks just enough SOCKS5 to learn the host that is wanted, and then relays to target.
func socksProxy(client, target net.Conn, host chan<- string) {
	defer client.Close()
	defer target.Close()
	request := make([]byte, 300)
	_, _ = client.Read(request)
	_, _ = client.Write([]byte{5, 0})
	n, _ := client.Read(request)
	host <- string(request[5 : n-2])
	_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	go func() { _, _ = io.Copy(client, target) }()
	_, _ = io.Copy(target, client)
}

func TestGatewayThroughSocks5h(t *testing.T) {
	offline(t, func(w *world) {
		host := make(chan string, 1)
		client := w.dialThrough(func(address string, conn net.Conn) net.Conn {
			if address != "proxy.test:1080" {
				return conn
			}
			near, far := net.Pipe()
			go socksProxy(far, conn, host)
			return near
		})
		bot := New(Config{Token: discordtest.Token, APIURL: w.discord.URL, Client: client,
			Proxy: func(*http.Request) (*url.URL, error) { return url.Parse("socks5h://proxy.test:1080") }})
		ctx, cancel := context.WithTimeout(w.Context(), 10*time.Second)
		defer cancel()
		w.must(bot.Run(ctx, w.in))
		w.expect(w.logins() == "I" && <-host == "discord.test", "logins: %s", w.logins())
	})
}

// A slowConn takes a second for each 4 KB that it writes.
type slowConn struct{ net.Conn }

func (c slowConn) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(len(p)) * time.Second / (4 << 10))
	return c.Conn.Write(p)
}

func TestFileIsSentFromItsPathHoweverSlowly(t *testing.T) {
	file, content := &tools.File{Name: "a.bin", Path: filepath.Join(t.TempDir(), "a")}, strings.Repeat("x", 4<<20)
	offline(t, func(w *world) {
		w.must(os.WriteFile(file.Path, []byte(content), 0o600))
		client := w.dialThrough(func(_ string, conn net.Conn) net.Conn { return slowConn{conn} })
		w.bot = New(Config{Token: discordtest.Token, APIURL: w.discord.URL, Client: client})
		chat, to := w.dm()
		began := time.Now()
		w.send(to, bridge.Message{File: file})
		w.expect(time.Since(began) > 15*time.Minute && string(chat.Messages()[0].Files[0].Data) == content, "took %v",
			time.Since(began))
	})
}
