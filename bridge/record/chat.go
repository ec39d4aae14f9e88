package record

import (
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/providers"
)

// A Chat is all that a conversation needs beside its journal.
type Chat struct {
	Key          string         `json:"-"`
	At           bridge.Address `json:"at"`
	Conversation string         `json:"conversation"`
	Began        time.Time      `json:"began"`
	// Summarised is when a summary last replaced the older part of the conversation.
	Summarised time.Time `json:"summarised,omitzero"`
	// Person is the id of the one whose private chat this is, once that has been noted.
	Person string `json:"person,omitempty"`
	// Written says that the conversation's journal has entries.
	Written bool `json:"written,omitempty"`

	// The chat's own settings; an empty one follows the operator's.
	Model     string              `json:"model,omitempty"`
	Reasoning providers.Reasoning `json:"reasoning,omitempty"`
	Policy    approval.Tier       `json:"policy,omitempty"`
	Persona   string              `json:"persona,omitempty"`
	Zone      string              `json:"zone,omitempty"`
	Grants    []approval.Grant    `json:"grants,omitempty"`
	Folder    string              `json:"folder,omitempty"`
	Profile   string              `json:"profile,omitempty"`

	// Run is the run in the foreground, if its ID is set. Others are sub-agents and scheduled runs.
	Run    Run    `json:"run,omitzero"`
	Others []Run  `json:"others,omitempty"`
	Waits  []Wait `json:"waits,omitempty"`
	// Failed is the last run, if Retry can take it up.
	Failed Run `json:"failed,omitzero"`
	// Shelved holds the scheduled runs that a restore has held back, each ready for its Retry.
	Shelved []Run `json:"shelved,omitempty"`
	// Chains holds the chains that can still grow.
	Chains []Chain `json:"chains,omitempty"`

	// Restored is set from a restore until the chat has closed the work that the backup held.
	// Arrivals with a lower id are from the backup.
	Restored int64 `json:"restored,omitempty"`
	// Unsure says that the conversation ends on a request which may have been carried out since a backup was made.
	Unsure bool `json:"unsure,omitempty"`

	// News is what happened between two requests. The model reads it with the next one.
	News []News `json:"news,omitempty"`
	// TalkRead is the time of the newest overheard message that the model has read.
	TalkRead time.Time `json:"talk_read,omitzero"`
}

// Runnable reports whether the chat has work that a start must take up without any new event.
func (c Chat) Runnable() bool {
	return c.Restored != 0 || slices.ContainsFunc(Runs(&c), func(r *Run) bool { return r.State != Waiting }) ||
		slices.ContainsFunc(c.Waits, func(w Wait) bool { return w.Job != nil })
}

// Runs lists a chat's runs, the one in the foreground first.
func Runs(c *Chat) (all []*Run) {
	if c.Run.ID != "" {
		all = append(all, &c.Run)
	}
	for i := range c.Others {
		all = append(all, &c.Others[i])
	}
	return all
}

// News is one thing that the model should know.
type News struct {
	Text    string `json:"text"`
	Outside bool   `json:"outside,omitempty"`
	// About lets whoever added the news find it again, to take it back.
	About string `json:"about,omitempty"`
}

// A State is where a run stands.
type State string

// The states of a run.
const (
	Working State = "working" // it needs a worker
	Waiting State = "waiting" // it has at least one Wait
	Ending  State = "ending"  // it was ended from outside, and its journal has yet to say so
)

// A Run is the work on one request, one scheduled task or one sub-agent's task.
type Run struct {
	ID           string `json:"id"`
	State        State  `json:"state,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Parent is the run that started this sub-agent, and Title is its task in a line.
	Parent string `json:"parent,omitempty"`
	Title  string `json:"title,omitempty"`
	// Scheduled is set when the clock or a trigger started the run.
	Scheduled *Scheduled `json:"task,omitempty"`

	By      bridge.User `json:"by"`
	Role    Role        `json:"role,omitempty"`
	Started time.Time   `json:"started"`
	Profile string      `json:"profile,omitempty"`
	Folder  string      `json:"folder,omitempty"`
	// Message is the platform's id of the request, which the answer replies to.
	Message string `json:"message,omitempty"`
	// Begun says that the run has work in its journal, or needs no message to start.
	Begun   bool `json:"begun,omitempty"`
	Compact bool `json:"compact,omitempty"`
	// Allowed says that somebody tapped "Allow for this task".
	Allowed bool `json:"allowed,omitempty"`
	// Wary says that the work may have been done before a restore, so that each action needs a tap.
	Wary bool `json:"wary,omitempty"`
	// Chain is the id of the run's chain, or "" if the run begins one, which then has the run's id.
	Chain string `json:"chain,omitempty"`
	// Told is the newest arrival of which the chat has been told that it must wait.
	Told int64 `json:"told,omitempty"`
	// Replied is the newest arrival that has settled a card, and so cannot settle another.
	Replied int64 `json:"replied,omitempty"`

	// Paused says that an orderly shutdown cut the run off. Crashes counts how often a crash has, since its last step.
	Paused  bool `json:"paused,omitempty"`
	Crashes int  `json:"crashes,omitempty"`
	// End is set in the state Ending.
	End *End `json:"end,omitempty"`

	// What the run and its sub-agents have done so far.
	Calls      int         `json:"calls,omitempty"`
	Tools      []string    `json:"tools,omitempty"`
	Usage      agent.Total `json:"usage,omitzero"`
	Remembered []string    `json:"remembered,omitempty"`
}

// A Chain is a run and all the runs that follow from it, each started by the end of a background job.
type Chain struct {
	ID   string `json:"id"`
	Runs int    `json:"runs"`
	// Jobs holds the ids of its jobs whose reports have not been read.
	Jobs []string `json:"jobs,omitempty"`
	// Told is the newest report of which the chat has been told that it starts no run.
	Told int64 `json:"told,omitempty"`
}

// An End is how a run was ended from outside.
type End struct {
	Outcome journal.Outcome `json:"outcome"`
	Why     string          `json:"why,omitempty"`
	// Unread holds the messages that the run will not answer any more.
	Unread []string `json:"unread,omitempty"`
}

// Scheduled is what a scheduled or triggered run is to do.
type Scheduled struct {
	Alarm Alarm `json:"alarm"`
	// Checking says that the alarm's check has been started, so that it is not run twice.
	Checking bool `json:"checking,omitempty"`
	// Found is what the check said, or what the trigger was sent.
	Found string `json:"found,omitempty"`
}
