package discordtest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	intentContent        = 1 << 15

	resumePath = "/socket/resume"

	maxUnread = 1 << 14 // frames; a bot that falls further behind is cut off
)

// Gateway opcodes.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

// A Login is an IDENTIFY or a RESUME.
type Login struct {
	Resume  bool
	Intents int
	At      time.Time
	// AtResumeURL says that the bot had connected to READY's resume_gateway_url.
	AtResumeURL bool
}

// A session keeps its events for a resume.
type session struct {
	id      string
	intents int
	events  [][]byte
	conn    *connection // nil while the bot is away
}

type connection struct {
	socket     *websocket.Conn
	out        chan []byte
	host, path string
}

func (c *connection) send(frame []byte) {
	select {
	case c.out <- frame:
	default:
		_ = c.socket.Close()
	}
}

func (c *connection) refuse(code int, why string) {
	_ = c.socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, why),
		time.Now().Add(time.Second))
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Connected waits until a bot is logged in.
func (s *Server) Connected() {
	s.t.Helper()
	s.untilLocked("the bot connects", func() bool { return s.session != nil && s.session.conn != nil })
}

// Disconnect cuts the gateway's connections. A resume replays what happens meanwhile.
func (s *Server) Disconnect() {
	s.with(func() {
		for _, c := range s.connections {
			_ = c.socket.Close()
		}
		s.connections = nil
		if s.session != nil {
			s.session.conn = nil
		}
	})
}

// EndSession is Disconnect with no way to resume: what happens meanwhile is only in the history.
func (s *Server) EndSession() {
	s.with(func() { s.session = nil })
	s.Disconnect()
}

// AskToReconnect sends the bot the opcode with which Discord moves it to another node.
func (s *Server) AskToReconnect() {
	s.with(func() {
		for _, c := range s.connections {
			c.send(encode(object{"op": opReconnect}))
		}
	})
}

// InvalidateSession ends the session and tells the bot so, but leaves its connection open.
func (s *Server) InvalidateSession() {
	s.with(func() {
		s.session.conn.send(encode(object{"op": opInvalidSession, "d": false}))
		s.session = nil
	})
}

// Dispatch sends the bot an event exactly as given.
func (s *Server) Dispatch(kind, data string) {
	s.with(func() { s.dispatch(kind, json.RawMessage(data)) })
}

func (s *Server) dispatch(kind string, data any) {
	if s.session == nil {
		return
	}
	frame := encode(object{"op": opDispatch, "t": kind, "s": len(s.session.events) + 1, "d": data})
	s.session.events = append(s.session.events, frame)
	if s.session.conn != nil {
		s.session.conn.send(frame)
	}
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	s.sockets.Add(1)
	defer s.sockets.Done()
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	socket.SetCloseHandler(func(int, string) error { return nil })
	c, done := &connection{socket, make(chan []byte, maxUnread), r.Host, r.URL.Path}, make(chan struct{})
	defer close(done)
	s.sockets.Go(func() {
		for {
			select {
			case frame := <-c.out:
				_ = socket.WriteMessage(websocket.TextMessage, frame)
			case <-done:
				return
			}
		}
	})
	s.with(func() { s.connections = append(s.connections, c) })
	c.send(encode(object{"op": opHello, "d": object{"heartbeat_interval": 41250}}))

	for err == nil {
		err = s.readFrame(c)
	}
	s.with(func() {
		if s.session == nil || s.session.conn != c {
			return
		}
		s.session.conn = nil
		if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
			s.session = nil
		}
	})
	// The bot hangs up first: discordgo sleeps under a lock as it closes, and a
	// goroutine that woke to wait for that lock would stop a synctest clock.
	_, _ = io.Copy(io.Discard, socket.NetConn())
}

type credentials struct {
	Token   string
	Intents int
	Session string `json:"session_id"`
	Seq     int
}

func (s *Server) readFrame(c *connection) error {
	var frame struct {
		Op int
		D  json.RawMessage
	}
	if err := c.socket.ReadJSON(&frame); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch frame.Op {
	case opHeartbeat:
		if !s.settings.NoHeartbeatAcks {
			c.send(encode(object{"op": opHeartbeatAck}))
		}
	case opIdentify, opResume:
		var who credentials
		_ = json.Unmarshal(frame.D, &who)
		s.logins = append(s.logins, Login{Resume: frame.Op == opResume, Intents: who.Intents, At: time.Now(),
			AtResumeURL: c.path == resumePath+"/"})
		switch {
		case strings.TrimPrefix(who.Token, "Bot ") != Token:
			c.refuse(4004, "Authentication failed.")
		case frame.Op == opResume:
			s.resume(c, who)
		default:
			s.identify(c, who)
		}
	}
	return nil
}

func (s *Server) identify(c *connection, who credentials) {
	if time.Since(s.identified) < s.settings.IdentifyGap {
		c.send(encode(object{"op": opInvalidSession, "d": false}))
		return
	}
	s.identified = time.Now()
	switch {
	case s.settings.StallLogins:
		return
	case s.settings.NoContentIntent && who.Intents&intentContent != 0:
		c.refuse(4014, "Disallowed intent(s).")
		return
	}
	s.session = &session{id: s.newID(), intents: who.Intents, conn: c}
	s.dispatch("READY", object{
		"user": wireUser(BotID), "session_id": s.session.id, "application": object{"id": BotID},
		"resume_gateway_url": "ws://" + c.host + resumePath,
		"guilds":             []object{{"id": GuildID, "unavailable": true}},
	})
	// Threads are left out, as archived ones are.
	s.dispatch("GUILD_CREATE",
		object{"id": GuildID, "roles": wireRoles(), "channels": []object{{"id": ChannelID, "type": textChannel}}})
}

func (s *Server) resume(c *connection, who credentials) {
	switch {
	case s.settings.DropResumes:
		_ = c.socket.Close()
	case s.session == nil || s.session.id != who.Session || who.Seq > len(s.session.events):
		c.send(encode(object{"op": opInvalidSession, "d": false}))
	default:
		s.session.conn = c
		for _, frame := range s.session.events[who.Seq:] {
			c.send(frame)
		}
		s.dispatch("RESUMED", object{})
	}
}
