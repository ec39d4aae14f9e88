package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools"
)

const listedTurns = 3 // on the card of a repeating alarm

// tools returns the agent's tools for reminders, tasks and triggers.
func (s *scheduler) tools() []tools.Tool {
	spec := func(name, description string, tier approval.Tier) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: tier, Deferred: true, Members: true,
			Plain: true}
	}
	set := spec("set_reminder", "Schedule a reminder, a task or a quiet watch, once or repeating.", approval.LowRisk)
	list := spec("list_reminders", "List reminders, tasks and triggers.", approval.ReadOnly)
	trigger := tools.Spec{Name: "create_trigger", Tier: approval.HighRisk, Deferred: true, Plain: true,
		Description: "Make a webhook URL that starts a task when CI or a monitor POSTs to it."}
	return []tools.Tool{
		tools.Define(set, s.proposeReminder),
		tools.Simple(list, "List reminders", nil, s.list),
		tools.Define(spec("cancel_reminder", "Cancel one by id.", approval.LowRisk), s.proposeCancel),
		tools.Define(trigger, s.proposeTrigger),
	}
}

type reminderArgs struct {
	Text  string `json:"text"`
	When  string `json:"when,omitempty" jsonschema:"once, in the user's zone: 1h30m, 18:00, tomorrow 9:00, fri 20:00 or 2027-03-12 9:00"`
	Cron  string `json:"cron,omitempty" jsonschema:"repeating, in the user's zone: five cron fields, such as 0 8 * * 1-5"`
	Task  bool   `json:"task,omitempty" jsonschema:"text is a prompt that you carry out then, without this conversation; not a note to show"`
	Check string `json:"check,omitempty" jsonschema:"shell command that runs first; while it exits 0 and prints nothing, the task is skipped"`
	Agent string `json:"agent,omitempty" jsonschema:"profile that a task runs as"`
}

// draftFor is draft for a tool's call.
func (s *scheduler) draftFor(env tools.Env, text, profile string) (record.Alarm, error) {
	chat, err := s.Store.Chat(env.Chat)
	if err == nil && profile != "" {
		err = s.hasProfile(profile)
	}
	if err != nil {
		return record.Alarm{}, err
	}
	_, id, _ := strings.Cut(env.User, ":")
	by := bridge.User{ID: id}
	if chat.Run.By.ID == id {
		by = chat.Run.By // which has the name too
	}
	a, err := s.draft(chat, by, text, env.Zone)
	a.Profile, a.Folder, a.Exposed = profile, env.Folder, env.RunExposed
	return a, err
}

func (s *scheduler) hasProfile(name string) error {
	profiles, _ := s.Agent.Profiles()
	if !slices.ContainsFunc(profiles, func(p agent.Profile) bool { return strings.EqualFold(p.Name, name) }) {
		return fmt.Errorf("there is no agent profile named %q; leave agent out, or name one that is listed", name)
	}
	return nil
}

// resolve works out an alarm's time. That is done anew when the call runs, which may be long after its card.
func (s *scheduler) resolve(env tools.Env, args reminderArgs) (record.Alarm, error) {
	a, err := s.draftFor(env, args.Text, args.Agent)
	a.Cron, a.Prompt, a.Check = args.Cron, args.Task, args.Check
	now := time.Now().In(tools.Location(env.Zone))
	switch {
	case err != nil:
		return a, err
	case (args.When == "") == (args.Cron == ""):
		return a, errors.New("give either when or cron")
	case args.Cron != "":
		a.Due, err = nextDue(args.Cron, now, now.Location())
		return a, err
	}
	when, err := parseWhen(args.When, now)
	if err == nil && when.Rest != "" {
		err = fmt.Errorf("cannot read %q; write when like %s", when.Rest, whenForms)
	}
	when.set(&a)
	return a, err
}

func (s *scheduler) proposeReminder(_ context.Context, env tools.Env, args reminderArgs) (tools.Proposal, error) {
	args.Check = strings.TrimSpace(args.Check)
	args.Task = args.Task || args.Check != "" || args.Agent != ""
	if args.Task && s.Person(env.User).Role != record.Owner {
		return tools.Proposal{}, errors.New("only an owner can schedule a task; " +
			"set a plain reminder, without task, check and agent")
	}
	a, err := s.resolve(env, args)
	if err != nil {
		return tools.Proposal{}, err
	}
	p := tools.Proposal{Execute: func(context.Context, approval.Reach) (tools.Result, error) {
		return s.set(env, args)
	}}
	p.Reach.Changes = approval.Chat
	p.Action = "Set a reminder"
	p.Target = args.When + args.Cron
	p.Detail = args.Text + asAgent(args.Agent)
	p.Note = upcoming(a)
	if args.Task {
		p.Action = "Schedule a task"
		p.Tier = approval.HighRisk
		p.Reach = taskReach(args.Text + "\n" + args.Check)
	}
	if args.Check == "" {
		return p, nil
	}
	if s.Checks == nil || env.HasTool != nil && !env.HasTool("execute_command") {
		return tools.Proposal{}, errors.New("commands cannot run here, so neither can a check")
	}
	p.Action = "Schedule a watch"
	remarks, err := s.Checks.DescribeCheck(env, args.Check)
	// Both texts are indented, so that neither can imitate the line between them.
	p.Detail = fmt.Sprintf("Each time, without asking, run this command%s:\n%s\n\nIf it fails or prints anything:\n%s",
		strings.TrimRight(" "+remarks, " "), indent(args.Check), indent(p.Detail))
	return p, err
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func asAgent(profile string) string {
	if profile == "" {
		return ""
	}
	return "\n\nAs the agent " + profile + "."
}

// upcoming says when an alarm will be due, so that nobody has to trust their reading of a cron line.
func upcoming(a record.Alarm) string {
	zone := tools.Location(a.Zone)
	text := "Due " + withZone(a.Due, zone)
	if a.Cron != "" {
		text = describeCron(a.Cron) + ". Next:"
		for n, due, err := 0, a.Due, error(nil); n < listedTurns && err == nil; n++ {
			text += "\n" + withZone(due, zone)
			due, err = nextDue(a.Cron, due, zone)
		}
	}
	if guessesZone(a) {
		text += "\nThat is the server's time zone. /tz sets yours."
	}
	return text
}

// guessesZone reports whether an alarm's time depends on a zone that its author has not given.
// A cron line that names only minutes means the same in every zone.
func guessesZone(a record.Alarm) bool {
	fields := strings.Fields(a.Cron)
	return a.Zone == "" && (a.Floating || len(fields) > 0 && strings.Join(fields[1:], "") != "****")
}

func (s *scheduler) set(env tools.Env, args reminderArgs) (tools.Result, error) {
	a, err := s.resolve(env, args)
	if err != nil {
		return tools.Result{}, err
	}
	if a.Prompt {
		bequeath(&a, env)
	}
	result := tools.Result{Text: "Set for " + timing(a, env.Zone) + ". Its id is " + a.ID + "."}
	change := record.Writes{Alarms: []record.Alarm{a}}
	if guessesZone(a) {
		result.Notice, change.Values = s.askZone(env.User)
		if result.Notice != "" {
			result.Notice = "⏰ Set for " + timing(a, "") + ".\n" + result.Notice
			result.Text += " " + zoneAsked
		}
	}
	return result, s.Store.Write(change)
}

func (s *scheduler) list(_ context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
	alarms, err := s.inChat(env.Chat)
	turns, err2 := s.turns(env.Chat)
	lines := []string{fmt.Sprintf("Reminders: %d", len(alarms))}
	for _, a := range alarms {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", a.ID, a.Title(), timing(a, env.Zone)))
		if a.Check != "" {
			lines = append(lines, "  check: "+clip.Line(a.Check, 150))
		}
		if turn, ran := turns[a.ID]; ran {
			lines = append(lines, "  last ran "+human.Time(turn.Time, tools.Location(env.Zone))+": "+turn.Outcome)
		}
	}
	exposed := slices.ContainsFunc(alarms, func(a record.Alarm) bool { return a.Exposed && !a.Prompt })
	return tools.Result{Text: strings.Join(lines, "\n"), Outside: exposed}, errors.Join(err, err2)
}

type cancelArgs struct {
	ID string `json:"id"`
}

func (s *scheduler) proposeCancel(_ context.Context, env tools.Env, args cancelArgs) (tools.Proposal, error) {
	alarms, err := s.inChat(env.Chat)
	i := slices.IndexFunc(alarms, func(a record.Alarm) bool { return a.ID == args.ID })
	if i < 0 {
		return tools.Proposal{}, errors.Join(err, errors.New("no reminder has that id; list_reminders shows them"))
	}
	p := tools.Proposal{Execute: func(context.Context, approval.Reach) (tools.Result, error) {
		notice := "🗑 Cancelled: " + alarms[i].Title()
		return tools.Result{Text: "Cancelled.", Notice: notice}, s.Store.Write(cancellation(alarms[i]))
	}}
	p.Reach.Changes = approval.Belongings
	p.Action, p.Target = "Cancel the reminder", alarms[i].Title()
	return p, nil
}
