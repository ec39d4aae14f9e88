package connect

import (
	"cmp"
	"context"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

// seenScope, followed by a platform's name, holds the identity of each server in the file at the last start, by its id.
const seenScope = "mcp-seen:"

// revocation returns what ends the grants for a server, in the chats that match.
func (f *feature) revocation(server string, matches func(chat string) bool) (w record.Writes, err error) {
	keys, err := f.Store.ChatsWithGrants()
	for _, key := range keys {
		chat, readErr := f.Store.Chat(key)
		if err = cmp.Or(err, readErr); matches(key) {
			gone := record.Internal(record.ServerGone, key, chat.At, record.NewID())
			gone.Server = server
			w.Arrivals = append(w.Arrivals, gone)
		}
	}
	return w, err
}

// removeServer ends the grants first, so that no crash can leave them to the next server of that name.
func (f *feature) removeServer(ctx context.Context, name string) (command.Reply, error) {
	s, err := f.server(name)
	if err == nil && s.Added {
		var w record.Writes
		if w, err = f.revocation(s.ID, func(string) bool { return true }); err == nil {
			err = f.Store.Write(w)
		}
	}
	if err != nil {
		return command.Reply{}, err
	}
	return command.Say("Removed %s, with its sign-in, its tiers and its grants in every chat.", card.Prose(name)),
		f.servers.Remove(ctx, name)
}

// revokeForFile ends the grants for each server that has left the file since the last start, or now leads elsewhere.
// It goes platform by platform, since sayso chat may be started with another file than the server.
func (f *feature) revokeForFile(platform string) error {
	servers, err := f.servers.List()
	seen, seenErr := f.Store.Values(seenScope + platform)
	if err = cmp.Or(err, seenErr); err != nil {
		return err
	}
	now := map[string]string{}
	for _, s := range servers {
		if s.ID != "" && !s.Added {
			now[s.ID] = s.Identity
		}
	}
	var w record.Writes
	for id, where := range seen {
		// A server that is missing from a faulty file may only have a slip in its entry.
		if now[id] == where || now[id] == "" && len(f.servers.Problems()) > 0 {
			continue
		}
		revoked, err := f.revocation(id, func(chat string) bool { return record.PlatformOf(chat) == platform })
		if err != nil {
			return err
		}
		w.Add(revoked)
		w.Values = append(w.Values, record.Value{Scope: seenScope + platform, Key: id})
	}
	for id, where := range now {
		if seen[id] != where {
			w.Values = append(w.Values, record.Value{Scope: seenScope + platform, Key: id, Value: where})
		}
	}
	if len(w.Values) == 0 {
		return nil
	}
	return f.Store.Write(w)
}
