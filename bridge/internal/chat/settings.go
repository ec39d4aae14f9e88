package chat

import (
	"cmp"
	"errors"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

// assignmentFor describes a run to the agent. A sub-agent's job is made from its parent's.
func assignmentFor(cfg *Config, chat *record.Chat, run *record.Run) agent.Assignment {
	return agent.Assignment{Conversation: run.Conversation, Run: run.ID, Chat: chat.Key,
		User: record.UserKey(chat.At, run.By), Workspace: cfg.Workspace(chat.Key, run.Role),
		Guest: run.Role == record.Guest, Member: run.Role == record.Member, Private: chat.At.Private,
		Compact: run.Compact, Profile: run.Profile, Quiet: run.Scheduled != nil}
}

// asksAlways reports whether each action of a run needs a tap, whatever the policy. Strangers
// write a trigger's payload, and a wary run may repeat what was done before a restore.
func asksAlways(run record.Run) bool {
	return run.Wary || run.Scheduled != nil && run.Scheduled.Alarm.Trigger != ""
}

// usesGrants reports whether a chat's grants count for a run. Strangers share the guests' chat, so there they do not.
func usesGrants(chat *record.Chat, run record.Run) bool {
	return !record.ForGuests(chat.Key) && !asksAlways(run)
}

// gateFor gathers all that lets a run's calls go ahead without a tap.
func gateFor(cfg *Config, chat *record.Chat, run record.Run) approval.Gate {
	gate := approval.Gate{Policy: cmp.Or(chat.Policy, cfg.Defaults.Policy), Task: run.Allowed}
	switch {
	case run.Role == record.Guest || asksAlways(run):
		gate.Policy = approval.ReadOnly
	case run.Role == record.Owner && chat.Policy == approval.ReadOnly:
		// The chat has asked that nothing be changed unasked, which the operator's grants would undo.
	case run.Role == record.Owner:
		gate.Standing = cfg.Defaults.AutoApprove
	case gate.Policy == approval.HighRisk:
		gate.Policy = approval.LowRisk
	}
	if usesGrants(chat, run) {
		gate.Grants = chat.Grants
	}
	return gate
}

// settingsFor lays a chat's choices over the operator's. The guests' chat of a
// place follows the owners' model and persona, and a person's own zone comes before the chat's.
func settingsFor(cfg *Config, chat *record.Chat, run record.Run) (agent.Settings, error) {
	choices := chat
	zone, err := cfg.Store.Value(record.ZoneScope, record.UserKey(chat.At, run.By))
	if record.ForGuests(chat.Key) && err == nil {
		choices, err = ownersChat(cfg, chat.At)
	}
	if chat.At.Private && run.Role == record.Member {
		// Only an owner can set these, so any that are set date from when this member was one.
		chat = new(*chat)
		chat.Model = ""
		chat.Reasoning = ""
		chat.Policy = ""
		choices = chat
	}
	return agent.Settings{Model: cmp.Or(choices.Model, cfg.Defaults.Model),
		Reasoning: cmp.Or(choices.Reasoning, cfg.Defaults.Reasoning),
		Zone:      cmp.Or(zone, choices.Zone), Persona: choices.Persona, Folder: run.Folder,
		Gate: gateFor(cfg, chat, run), Strict: asksAlways(run)}, err
}

// ownersChat reads the chat that a place's owners have beside its guests'.
func ownersChat(cfg *Config, at bridge.Address) (*record.Chat, error) {
	chat, err := cfg.Store.Chat(record.ChatKey(at, false))
	return &chat, err
}

// mayGoOn fails once a run's requester has lost the role that it began with.
func mayGoOn(cfg *Config, chat *record.Chat, run record.Run) error {
	role := cfg.People[chat.At.Platform].RoleOf(run.By.ID)
	if run.Role != record.Guest && role != record.Owner && role != run.Role {
		return errors.New("the person who asked for this no longer has the access that it needs")
	}
	return nil
}
