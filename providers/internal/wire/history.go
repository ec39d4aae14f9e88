package wire

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

const (
	longestCallID   = 40
	strictCallID    = 9
	longestToolName = 64
	// longestBadArguments is how much of its mistake a model is shown again.
	longestBadArguments = 1000
	largestClaudeImage  = (5 << 20) / 4 * 3 // 5 MiB in base64
)

// Mend returns the messages of req in a form that the model's provider takes,
// with the notice, if there is one, as the last. It leaves req as it is, and
// mends a message in the same way however many follow it, so that a cached
// prefix stays valid. It never makes up a missing result.
func Mend(p *table.Provider, s Spec, req providers.Request) []providers.Message {
	m := mender{
		spec:  s,
		tools: s.Tools && len(req.Tools) > 0,
		strict: p.Has(table.StrictHistory) ||
			s.Is("mistral", "ministral", "magistral", "devstral", "codestral", "pixtral") ||
			containsAny(s.Template, "must alternate", "length 9"),
		out:  make([]providers.Message, 0, len(req.Messages)+1),
		used: map[string]bool{},
		ids:  map[string]string{},
	}
	for _, message := range req.Messages {
		switch message.Role {
		case providers.Assistant:
			m.assistant(message)
		case providers.Tool:
			m.result(message)
		default:
			m.user(message)
		}
	}
	switch {
	case req.Notice != "":
		m.add(providers.Message{Role: providers.User, Text: req.Notice, Volatile: true})
	case m.last() == providers.Assistant:
		m.add(goOn())
	}
	return m.out
}

type mender struct {
	spec   Spec
	tools  bool // calls may be sent as calls, which some refuse in a request without tools
	strict bool
	out    []providers.Message
	used   map[string]bool   // call ids sent so far
	ids    map[string]string // stored call id → the one last sent for it
}

func goOn() providers.Message { return providers.Message{Role: providers.User, Text: "(continue)"} }

// last is the role of the newest message. An empty history counts as the assistant's, since a user must begin.
func (m *mender) last() providers.Role {
	if len(m.out) == 0 {
		return providers.Assistant
	}
	return m.out[len(m.out)-1].Role
}

// add puts a filler between turns that may not meet. Merging them instead
// would change a message that was already sent.
func (m *mender) add(message providers.Message) {
	switch {
	case message.Role == providers.Assistant && m.last() == providers.Assistant:
		m.out = append(m.out, goOn())
	case message.Role == providers.User && m.last() != providers.Assistant && m.strict:
		m.out = append(m.out, providers.Message{Role: providers.Assistant, Text: "Noted.", Volatile: message.Volatile})
	}
	m.out = append(m.out, message)
}

// PicturesApart moves the pictures of tools' results into a user's message
// after those results, for protocols in which a result holds only text.
func PicturesApart(s Spec, req providers.Request) providers.Request {
	if !s.Vision {
		return req
	}
	all := req.Messages
	req.Messages = make([]providers.Message, 0, len(all))
	var pictures []providers.Message
	for i, message := range all {
		if message.Role == providers.Tool && len(message.Images) > 0 {
			pictures = append(pictures, providers.Message{Role: providers.User, Images: message.Images,
				Text: fmt.Sprintf("[This picture is part of the result of %s above. The user did not send it.]",
					message.ToolName)})
			message.Images = nil
		}
		req.Messages = append(req.Messages, message)
		if i+1 == len(all) || all[i+1].Role != providers.Tool {
			req.Messages, pictures = append(req.Messages, pictures...), nil
		}
	}
	return req
}

// hideUnfit puts a note in place of each picture that the model is known to refuse.
func (m *mender) hideUnfit(message *providers.Message) {
	seen := slices.DeleteFunc(slices.Clone(message.Images), func(image providers.Image) bool {
		supported := []string{"image/png", "image/jpeg", "image/webp", "image/gif"}
		return !m.spec.Vision || !slices.Contains(supported, image.MediaType) ||
			m.spec.Is("claude") && len(image.Data) > largestClaudeImage
	})
	if unseen := len(message.Images) - len(seen); unseen > 0 {
		notes := strings.Repeat("\n[a picture, which this model cannot see]", unseen)
		message.Text = strings.TrimSpace(message.Text + notes)
		message.Images = seen
	}
}

func (m *mender) user(message providers.Message) {
	m.hideUnfit(&message)
	switch {
	case !isBlank(message.Text):
	case len(message.Images) > 0:
		message.Text = ""
	default:
		message.Text = "(empty message)"
	}
	m.add(message)
}

func (m *mender) assistant(message providers.Message) {
	if isBlank(message.Text) {
		message.Text = ""
	}
	if message.Replay != nil && message.Replay.Model != m.spec.Name {
		message.Replay = nil
	}
	if !m.tools && len(message.Calls) > 0 {
		for _, call := range message.Calls {
			told := fmt.Sprintf("%s\n[called %s with %s]", message.Text, call.Name, call.Arguments)
			message.Text = strings.TrimSpace(told)
		}
		message.Calls, message.Replay = nil, nil
	}
	if message.Text == "" && len(message.Calls) == 0 {
		return
	}
	message.Calls = slices.Clone(message.Calls)
	for i, call := range message.Calls {
		// Replay data may refer to a call by its id, and Kimi reads the tool's name from it.
		id := m.callID(call.ID, message.Replay != nil || m.spec.Is("kimi"))
		m.ids[call.ID] = id
		message.Calls[i] = providers.Call{ID: id, Name: toolName(call.Name), Arguments: arguments(call.Arguments)}
	}
	m.add(message)
}

func (m *mender) result(message providers.Message) {
	m.hideUnfit(&message)
	switch {
	case !isBlank(message.Text):
	case len(message.Images) > 0:
		message.Text = "(a picture)"
	default:
		message.Text = "(no output)"
	}
	if !m.tools {
		m.add(providers.Message{Role: providers.User, Images: message.Images, Volatile: message.Volatile,
			Text: fmt.Sprintf("[result of %s]\n%s", message.ToolName, message.Text)})
		return
	}
	if id, ok := m.ids[message.CallID]; ok {
		message.CallID = id
	}
	message.ToolName = toolName(message.ToolName)
	m.add(message)
}

// callID keeps an id that is acceptable and new, and else derives one from it.
func (m *mender) callID(id string, own bool) string {
	ok := id != "" && (own || len(id) <= longestCallID && clip.Slug(id) == id)
	if m.strict {
		ok = len(id) == strictCallID && !strings.Contains(clip.Slug(id), "_") && !strings.Contains(id, "-")
	}
	for stored, n := id, 0; !ok || m.used[id]; n++ { // The same history always derives the same id.
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %d", stored, len(m.used), n))
		id, ok = fmt.Sprintf("%x", sum[:5])[:strictCallID], true
	}
	m.used[id] = true
	return id
}

// toolName mends a name that the model made up, which would spoil every later request.
func toolName(name string) string {
	if name == "" {
		return "unnamed"
	}
	return clip.Head(clip.Slug(name), longestToolName)
}

func arguments(text string) string {
	if isBlank(text) {
		return "{}"
	}
	if strings.TrimSpace(text)[0] == '{' && json.Valid([]byte(text)) {
		return text
	}
	quoted, _ := json.Marshal(clip.Head(text, longestBadArguments))
	return `{"invalid_arguments":` + string(quoted) + "}"
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
