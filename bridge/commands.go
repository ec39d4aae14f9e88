package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

// commandTime limits a command that asks a provider. Its chat's next events wait for it.
const commandTime = 10 * time.Second

// A command is a chat command. A button that is not a card's is a command too.
type command struct {
	Command
	run     func(ctx context.Context, c call) (reply, error)
	suggest func(ctx context.Context, b *Bridge, typed string) []string
	guests  bool // may use it
	hidden  bool // it is for buttons alone
}

// A call is one use of a command.
type call struct {
	*session
	from   User
	arg    string
	tapped bool
}

// A reply is all that a command does. It is stored in one transaction.
type reply struct {
	// Message answers a typed command, and replaces the menu of a tapped one.
	Message
	// apart sends the message as a new one even after a tap.
	apart bool
	// note is a brief answer, for when there is no Message.
	note  string
	apply func(*tx)
}

func say(format string, args ...any) reply {
	return reply{Message: Message{Text: fmt.Sprintf(format, args...)}}
}

func (r reply) with(apply func(*tx)) reply {
	r.apply = apply
	return r
}

func commands() []command {
	public := func(name, argument, description string) Command {
		return Command{Name: name, Argument: argument, Description: description}
	}
	personal := func(name, description string) Command {
		return Command{Name: name, Description: description, Personal: true}
	}
	model := public("model", "name", "Choose the model")
	model.Suggests = true
	return []command{
		{Command: public("new", "", "Start a new conversation"), run: newConversation, guests: true},
		{Command: public("stop", "", "Stop the current run"), run: stopRun, guests: true},
		{Command: personal("status", "Show what is going on"), run: showStatus, guests: true},
		{Command: model, run: chooseModel, suggest: suggestModels},
		{Command: public("reasoning", "level", "Set how hard the model thinks"), run: chooseReasoning},
		{Command: public("policy", "tier", "Set what runs without a tap"), run: choosePolicy},
		{Command: public("undo", "", "Undo the last file change"), run: undoChange},
		{Command: public("remind", "reminder", "Set a reminder, such as: 18:00 call Sam"), run: remind},
		{Command: public("reminders", "", "List or cancel reminders"), run: listReminders},
		{Command: public("tz", "zone", "Set the time zone"), run: chooseZone},
		{Command: personal("memory", "List or delete notes about you"), run: showMemory},
		{Command: public("persona", "instructions", "Set standing instructions"), run: choosePersona},
		{Command: personal("usage", "Show tokens and cost"), run: showUsage},
		{Command: personal("audit", "List recent actions, and who allowed them"), run: showAudit},
		{Command: public("compact", "", "Summarise the conversation to free room"), run: compact},
		{Command: personal("export", "Send the conversation as a file"), run: export},
		{Command: personal("help", "List the commands"), run: help, guests: true},
		{Command: Command{Name: "start", Argument: "code", Description: "Get started, or pair as the owner", Personal: true}, run: welcome, guests: true},
		{Command: Command{Name: "retry"}, run: retry, guests: true, hidden: true},
		{Command: Command{Name: "card"}, run: showCardAgain, hidden: true},
		{Command: Command{Name: "revoke"}, run: revoke, hidden: true},
		{Command: Command{Name: "cancel"}, run: cancelReminder, hidden: true},
		{Command: Command{Name: "forget"}, run: forgetNote, hidden: true},
	}
}

func (b *Bridge) command(name string) (command, bool) {
	i := slices.IndexFunc(b.commands, func(c command) bool { return c.Name == name })
	if i < 0 {
		return command{}, false
	}
	return b.commands[i], true
}

// guestButton starts the data of the buttons in a guests' conversation.
const guestButton = "g/"

func (c Chat) button(label, command, arg string) Button {
	prefix := "/"
	if c.guest() {
		prefix = guestButton
	}
	return Button{Label: clip.Line(label, maxLabel), Data: prefix + command + " " + arg}
}

func isCommandButton(data string) bool { return strings.Contains(data, "/") }

func (s *session) obey(ctx context.Context, a Arrival) {
	e := a.Event
	name, arg := e.Command, strings.TrimSpace(e.Text)
	if e.Tap != nil {
		_, line, _ := strings.Cut(e.Tap.Data, "/")
		name, arg, _ = strings.Cut(line, " ")
	}
	var r reply
	switch c, known := s.command(name); {
	case !known || c.hidden && e.Tap == nil:
		r.note = fmt.Sprintf("I do not know /%s. /help lists the commands.", clip.Line(name, 32))
	case s.state().guest() && !c.guests:
		r.note = "Only an owner of this bot can use /" + name + "."
	default:
		limited, cancel := context.WithTimeout(ctx, commandTime)
		defer cancel()
		var err error
		if r, err = c.run(limited, call{s, e.From, arg, e.Tap != nil}); ctx.Err() != nil && err != nil {
			return // it stays in the inbox for the next start
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("it took too long; try again")
		}
		if err != nil {
			r = say("⚠️ /%s failed: %s", name, markup.Escape(err.Error()))
		}
		r.Personal = c.Personal
	}
	s.answer(ctx, a, r)
}

// answer stores a command's effect, its reply and its consumption together.
func (s *session) answer(ctx context.Context, a Arrival, r reply) {
	e := a.Event
	if r.Answers = e.ID; e.Tap == nil && r.note != "" {
		r.Text, r.Personal = markup.Escape(r.note), true
	}
	_ = s.update(ctx, func(tx *tx) {
		tx.consume(a)
		if r.apply != nil {
			r.apply(tx)
		}
		switch {
		case r.File != nil:
			tx.post(Post{Message: r.Message})
		case r.Text == "":
		case e.Tap != nil && e.Tap.Message != "" && !r.apart && len(s.link.split(r.Text)) == 1:
			tx.post(Post{Op: opEdit, Target: e.Tap.Message, Message: r.Message})
		default:
			tx.say(r.Message)
		}
	})
	s.link.acknowledge(e, r.note)
}

func help(_ context.Context, c call) (reply, error) {
	lines := []string{"Tell me what you need. Anything risky comes as a card for an owner to approve.", ""}
	guest := c.state().guest()
	for _, cmd := range c.commands {
		if !cmd.hidden && cmd.Name != "start" && (cmd.guests || !guest) {
			lines = append(lines, "/"+cmd.Name+" – "+cmd.Description)
		}
	}
	return say("%s", strings.Join(lines, "\n")), nil
}

func welcome(_ context.Context, c call) (reply, error) {
	if c.state().guest() {
		return say("Hello! Ask me anything; I can read the web for you. /help lists the commands."), nil
	}
	return say("Hello! You are an owner of this bot.\n\nI can read and change files, run commands, read the web and set reminders. " +
		"Anything risky waits for your tap.\n\nTry: _write a shopping list to list.txt_\n/tz sets your time zone, and /help lists the rest."), nil
}
