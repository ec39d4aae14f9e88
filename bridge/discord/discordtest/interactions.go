package discordtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"
)

// TokenPrefix starts every interaction token, so that a test can look for leaks.
const TokenPrefix = "interactionSecret"

// Interaction types.
const (
	slashCommand = 2
	componentTap = 3
	autocomplete = 4
)

// Response types.
const (
	respondMessage     = 4
	respondDeferred    = 5
	respondLaterUpdate = 6
	respondChoices     = 8
)

const (
	acknowledgeWithin = 3 * time.Second
	tokenLife         = 15 * time.Minute
)

type interaction struct {
	id           string
	kind         int
	channel      *channel
	at           time.Time
	acknowledged bool
	original     string // a message id
	followUps    []string
	choices      []string
}

// interact delivers an interaction and waits for its acknowledgement.
func (c Chat) interact(kind int, data object, tapped *Message) *interaction {
	s := c.s
	s.t.Helper()
	i := &interaction{kind: kind}
	s.with(func() {
		i.id, i.channel, i.at = s.newID(), s.channel(c.ID), time.Now()
		s.interactions = append(s.interactions, i)
		event := object{
			"id": i.id, "application_id": BotID, "type": kind, "token": TokenPrefix + i.id,
			"channel_id": c.ID, "channel": i.channel.wire(), "data": data,
		}
		if i.channel.kind == dmChannel {
			event["user"] = wireUser(c.User)
		} else {
			event["guild_id"], event["member"] = GuildID, object{"user": wireUser(c.User)}
		}
		if tapped != nil {
			i.original, event["message"] = tapped.ID, s.wire(i.channel, tapped)
		}
		s.dispatch("INTERACTION_CREATE", event)
	})
	s.untilLocked("the interaction is acknowledged within 3 s", func() bool { return i.acknowledged })
	return i
}

func (s *Server) interaction(c call) *interaction {
	return first(s.interactions, func(i *interaction) bool { return TokenPrefix+i.id == c.PathValue("token") })
}

func (s *Server) callback(c call) (any, *refusal) {
	var response struct {
		Type int
		Data json.RawMessage
	}
	i := s.interaction(c)
	switch {
	case i != nil && i.acknowledged:
		return nil, &refusal{http.StatusBadRequest, 40060, "Interaction has already been acknowledged."}
	case i == nil || i.id != c.PathValue("id") || time.Since(i.at) > acknowledgeWithin:
		return nil, unknown(10062, "interaction")
	case json.Unmarshal(c.body, &response) != nil:
		return nil, invalid("not JSON")
	}
	if response.Data == nil {
		response.Data = []byte("{}")
	}
	var refused *refusal
	switch kind := response.Type; {
	case i.kind == autocomplete && kind == respondChoices:
		refused = i.offer(response.Data)
	case i.kind != autocomplete && (kind == respondMessage || kind == respondDeferred):
		refused = s.respond(i, response.Data, kind == respondDeferred)
	case i.kind != componentTap || kind != respondLaterUpdate:
		refused = invalid("response type %d to interaction type %d", kind, i.kind)
	}
	i.acknowledged = refused == nil
	return nil, refused
}

func (s *Server) respond(i *interaction, data []byte, deferred bool) *refusal {
	p, refused := parse(data, nil)
	if refused != nil {
		return refused
	}
	m := &Message{author: BotID, Thinking: true, Ephemeral: p.has(flagEphemeral), Previews: true}
	if deferred {
		s.publish(i.channel, m)
	} else if m, refused = s.post(i.channel, p, m.Ephemeral); refused != nil {
		return refused
	}
	i.original = m.ID
	return nil
}

func (i *interaction) offer(data []byte) *refusal {
	var p struct {
		Choices []struct{ Name, Value string }
	}
	if json.Unmarshal(data, &p) != nil || p.Choices == nil || len(p.Choices) > 25 {
		return invalid("choices")
	}
	for _, choice := range p.Choices {
		if !within(choice.Name, 1, 100) || !within(choice.Value, 1, 100) {
			return invalid("choice %q", choice.Name)
		}
		i.choices = append(i.choices, choice.Value)
	}
	return nil
}

func (s *Server) byToken(e func(call, *interaction) (any, *refusal)) endpoint {
	return func(c call) (any, *refusal) {
		switch i := s.interaction(c); {
		case i == nil || !i.acknowledged || c.PathValue("app") != BotID:
			return nil, unknown(10015, "Webhook")
		case time.Since(i.at) > tokenLife:
			return nil, &refusal{http.StatusUnauthorized, 50027, "Invalid Webhook Token"}
		default:
			return e(c, i)
		}
	}
}

func (s *Server) followUp(c call, i *interaction) (any, *refusal) {
	// The first follow-up to a deferral fills it in, whatever its own flags say.
	if m := i.channel.message(i.original); m != nil && m.Thinking {
		return s.onMessage(c, i.channel, m)
	}
	p, refused := parse(c.body, c.files)
	if refused != nil {
		return nil, refused
	}
	m, refused := s.post(i.channel, p, p.has(flagEphemeral))
	if refused != nil {
		return nil, refused
	}
	i.followUps = append(i.followUps, m.ID)
	return s.wire(i.channel, m), nil
}

func (s *Server) tokenMessage(c call, i *interaction) (any, *refusal) {
	id := c.PathValue("message")
	if id == "@original" {
		id = i.original
	} else if id != i.original && !slices.Contains(i.followUps, id) {
		return nil, unknown(10008, "Message")
	}
	return s.onMessage(c, i.channel, i.channel.message(id))
}
