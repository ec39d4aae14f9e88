package telegramtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxUpload   = 50 << 20
	maxPhoto    = 10 << 20
	maxDownload = 20 << 20
	notModified = "message is not modified"
	notEditable = "message can't be edited"
)

func (c Call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.Params[name], 10, 64)
	return n
}

// perform carries out a call, with the lock held.
func (s *Server) perform(c Call) (result any, fault *Fault) {
	if now := s.upgraded[c.number("chat_id")]; now != 0 {
		fault = BadRequest("group chat was upgraded to a supergroup chat")
		fault.MigrateTo = now
		return nil, fault
	}
	switch c.Method {
	case "getMe":
		me := botUser()
		me["can_read_all_group_messages"] = s.settings.Privacy == PrivacyOff
		return me, nil
	case "getUpdates", "setWebhook", "deleteWebhook", "getWebhookInfo":
		return s.route(c)
	case "sendMessage", "sendPhoto", "sendDocument":
		return s.send(c)
	case "editMessageText", "editMessageReplyMarkup", "deleteMessage":
		return s.edit(c)
	case "getFile", "file":
		return s.file(c)
	case "setMyCommands":
		return true, checkCommands(c.Params["commands"])
	case "sendChatAction":
		return true, nil
	case "sendMessageDraft":
		if c.number("chat_id") < 0 || c.number("draft_id") == 0 {
			return nil, BadRequest("TEXTDRAFT_PEER_INVALID")
		}
		return true, new(Message).setText(c)
	case "answerCallbackQuery":
		if utf8.RuneCountInString(c.Params["text"]) > 200 {
			return nil, BadRequest("MESSAGE_TOO_LONG")
		}
		s.notes[c.Params["callback_query_id"]] = c.Params["text"]
		return true, nil
	}
	return nil, &Fault{Code: http.StatusNotFound, Description: "Not Found: method not found"}
}

// route performs the calls that say where updates go.
func (s *Server) route(c Call) (result any, fault *Fault) {
	if c.Params["drop_pending_updates"] == "true" {
		s.updates = nil
	}
	s.allowed = cmp.Or(c.Params["allowed_updates"], s.allowed)
	switch c.Method {
	case "getUpdates":
		if s.webhook != "" {
			return nil, &Fault{Code: http.StatusConflict,
				Description: "Conflict: can't use getUpdates method while webhook is active; " +
					"use deleteWebhook to delete the webhook first"}
		}
		if offset := c.number("offset"); offset < 0 {
			s.confirm(s.lastUpdate + 1 + offset)
		} else {
			s.confirm(offset)
		}
	case "setWebhook":
		if !strings.HasPrefix(c.Params["url"], "https://") {
			return nil, BadRequest("bad webhook: An HTTPS URL must be provided for webhook")
		}
		s.webhook, s.secret = c.Params["url"], c.Params["secret_token"]
	case "deleteWebhook":
		s.webhook = ""
	case "getWebhookInfo":
		return Fields{"url": s.webhook, "pending_update_count": len(s.updates)}, nil
	}
	return true, nil
}

func (s *Server) send(c Call) (result any, fault *Fault) {
	m := Message{Chat: c.number("chat_id"), Topic: c.number("message_thread_id"),
		Silent: c.Params["disable_notification"] == "true", File: c.Upload}
	switch {
	case m.Chat == 0:
		fault = BadRequest("chat not found")
	case m.Topic == 1:
		fault = BadRequest("message thread not found")
	case c.Method == "sendMessage":
		fault = m.setText(c)
	case c.Upload == nil || c.Upload.Content == "":
		fault = BadRequest("file must be non-empty")
	case len(c.Upload.Content) > maxUpload:
		fault = &Fault{Code: http.StatusRequestEntityTooLarge, Description: "Request Entity Too Large"}
	case c.Method == "sendPhoto" && len(c.Upload.Content) > maxPhoto:
		fault = BadRequest("file is too big for a photo")
	}
	if fault != nil {
		return nil, fault
	}
	if m.ForceReply = strings.Contains(c.Params["reply_markup"], `"force_reply":true`); !m.ForceReply {
		if m.Buttons, fault = readButtons(c); fault != nil {
			return nil, fault
		}
	}
	if m.ReplyTo, fault = s.repliedTo(c); fault != nil {
		return nil, fault
	}
	s.lastMessage++
	m.ID = s.lastMessage
	s.messages = append(s.messages, m)
	return m.Fields(), nil
}

// repliedTo returns the message that a call replies to, or 0.
func (s *Server) repliedTo(c Call) (id int64, fault *Fault) {
	if c.Params["reply_parameters"] == "" {
		return 0, nil
	}
	var reply struct {
		ID       int64 `json:"message_id"`
		Optional bool  `json:"allow_sending_without_reply"`
	}
	switch {
	case json.Unmarshal([]byte(c.Params["reply_parameters"]), &reply) != nil:
		return 0, BadRequest("can't parse reply parameters JSON object")
	case s.posted[reply.ID] != nil || slices.ContainsFunc(s.messages, func(m Message) bool { return m.ID == reply.ID }):
		return reply.ID, nil
	case reply.Optional:
		return 0, nil
	}
	return 0, BadRequest("message to be replied not found")
}

func (s *Server) edit(c Call) (result any, fault *Fault) {
	i := slices.IndexFunc(s.messages, func(m Message) bool {
		return m.Chat == c.number("chat_id") && m.ID == c.number("message_id")
	})
	switch {
	case c.Method == "deleteMessage" && i < 0:
		return nil, BadRequest("message to delete not found")
	case c.Method == "deleteMessage":
		s.messages = slices.Delete(s.messages, i, i+1)
		return true, nil
	case i < 0:
		return nil, BadRequest("message to edit not found")
	case s.messages[i].ForceReply: // only an inline keyboard leaves a message editable
		return nil, BadRequest(notEditable)
	}
	m := s.messages[i]
	if m.Buttons, fault = readButtons(c); fault == nil && c.Method == "editMessageText" {
		fault = m.setText(c)
	}
	if fault != nil {
		return nil, fault
	}
	if m.Text == s.messages[i].Text && slices.Equal(m.Buttons, s.messages[i].Buttons) {
		return nil, BadRequest(notModified + ": specified new message content and reply markup are exactly the same")
	}
	s.messages[i] = m
	return m.Fields(), nil
}

func (s *Server) file(c Call) (result any, fault *Fault) {
	id := c.Params["file_id"] + strings.TrimPrefix(c.Params["path"], "files/")
	content, ok := s.files[id]
	switch {
	case !ok:
		return nil, BadRequest("invalid file_id")
	case c.Method == "file":
		return content, nil
	case len(content) > maxDownload:
		return nil, BadRequest("file is too big")
	}
	return Fields{"file_id": id, "file_unique_id": id, "file_size": len(content),
		"file_path": s.settings.FilePrefix + "files/" + id}, nil
}

func readButtons(c Call) (buttons []Button, fault *Fault) {
	if c.Params["reply_markup"] == "" {
		return nil, nil
	}
	var markup struct {
		Rows [][]Button `json:"inline_keyboard"`
	}
	if json.Unmarshal([]byte(c.Params["reply_markup"]), &markup) != nil || markup.Rows == nil {
		return nil, BadRequest(`field "inline_keyboard" must be of type Array`)
	}
	for i, row := range markup.Rows {
		for _, b := range row {
			if len(b.Data) < 1 || len(b.Data) > 64 {
				return nil, BadRequest("BUTTON_DATA_INVALID")
			}
			if b.Label == "" || !slices.Contains([]string{"", "success", "danger", "primary"}, b.Style) {
				return nil, BadRequest("can't parse inline keyboard button")
			}
			b.Row = i
			buttons = append(buttons, b)
		}
	}
	return buttons, nil
}

func checkCommands(list string) *Fault {
	var commands []struct{ Command, Description string }
	if json.Unmarshal([]byte(list), &commands) != nil || commands == nil || len(commands) > 100 {
		return BadRequest("can't parse commands JSON object")
	}
	for _, c := range commands {
		if c.Command == "" || len(c.Command) > 32 ||
			strings.Trim(c.Command, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			return BadRequest("BOT_COMMAND_INVALID")
		}
		if n := utf8.RuneCountInString(c.Description); n < 1 || n > 256 {
			return BadRequest("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	return nil
}
