package telegramtest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"
)

type update struct {
	id   int64
	body json.RawMessage
}

// Push queues an update of any kind, such as "edited_message".
func (s *Server) Push(kind string, content Fields) {
	defer s.change()()
	s.lastUpdate++
	body, err := json.Marshal(Fields{"update_id": s.lastUpdate, kind: content})
	if err != nil {
		s.t.Errorf("cannot encode the update: %v", err)
	}
	s.updates = append(s.updates, update{s.lastUpdate, body})
}

// Renumber makes id the next update's, as Telegram picks one anew after a quiet week.
func (s *Server) Renumber(id int64) {
	defer s.change()()
	s.lastUpdate = id - 1
}

// Unconfirmed counts the updates that Telegram would still offer.
func (s *Server) Unconfirmed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.updates)
}

func (s *Server) confirm(offset int64) {
	s.updates = slices.DeleteFunc(s.updates, func(u update) bool { return u.id < offset })
}

func (s *Server) awaitUpdates(ctx context.Context, call Call) []json.RawMessage {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(call.number("timeout"), 50))*time.Second)
	defer cancel()
	for {
		batch := []json.RawMessage{}
		s.mu.Lock()
		for _, u := range s.updates[:min(len(s.updates), 100)] {
			batch = append(batch, u.body)
		}
		changed := s.changed
		s.mu.Unlock()
		if len(batch) > 0 || ctx.Err() != nil {
			return batch
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Deliver waits until a webhook is set and posts the queued updates to hook,
// which stands for its address. It stops at the first status other than 200, and returns that.
func (s *Server) Deliver(hook http.Handler) (status int) {
	s.t.Helper()
	var (
		address, secret string
		queued          []update
	)
	s.Until("a webhook is set", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		address, secret, queued = s.webhook, s.secret, slices.Clone(s.updates)
		return address != ""
	})
	for _, u := range queued {
		r := httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, address, bytes.NewReader(u.body))
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("X-Telegram-Bot-Api-Secret-Token", secret)
		recorder := httptest.NewRecorder()
		if hook.ServeHTTP(recorder, r); recorder.Code != http.StatusOK {
			return recorder.Code
		}
		done := s.change()
		s.confirm(u.id + 1)
		done()
	}
	return http.StatusOK
}
