package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/human"
)

const (
	maxPayload  = 256 << 10 // bytes that a call may have
	keptPayload = 24 << 10  // bytes of it that the model reads
	// A trigger takes callBurst calls at once, then one in callEvery. At most maxWaiting wait for their run.
	callBurst  = 10
	callEvery  = 10 * time.Second
	maxWaiting = 20
	inboxLook  = 2000 // arrivals among which those are counted
)

// deliveryHeaders are what senders use to mark a repeated delivery.
const deliveryHeaders = "Idempotency-Key X-Idempotency-Key Webhook-Id Svix-Id " +
	"X-GitHub-Delivery X-Gitea-Delivery X-Forgejo-Delivery " +
	"X-Gitlab-Event-UUID X-Request-UUID X-Shopify-Webhook-Id Linear-Delivery X-Delivery-Id X-Request-Id"

// ServeHTTP takes a POST to a trigger's address, whose last part is the token.
// It answers 202 once the payload is stored.
func (s *scheduler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, text := s.call(w, r)
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", fmt.Sprint(callEvery.Seconds()))
	}
	http.Error(w, text, status)
}

func (s *scheduler) call(w http.ResponseWriter, r *http.Request) (status int, text string) {
	const failed = "the call could not be stored; send it again"
	token := path.Base(r.URL.Path)
	trigger, err := s.findTrigger(digest.Of(token))
	switch {
	case err != nil:
		return http.StatusServiceUnavailable, failed
	case trigger.ID == "":
		return http.StatusNotFound, "no trigger has this address"
	case !s.mayCall(trigger.ID):
		return http.StatusTooManyRequests,
			fmt.Sprintf("a trigger takes %d calls at once, then one in %s; try again later", callBurst, callEvery)
	}
	inbox, err := s.Store.Arrivals(trigger.Chat, 0, inboxLook)
	if err != nil {
		return http.StatusServiceUnavailable, failed
	}
	another := func(a record.Arrival) bool { return a.Alarm == nil || a.Alarm.ID != trigger.ID }
	waiting := slices.DeleteFunc(inbox, another)
	if len(waiting) >= maxWaiting {
		return http.StatusTooManyRequests,
			fmt.Sprintf("%d earlier calls still wait for their turn; try again later", maxWaiting)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPayload))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, "the payload is over " + human.Size(maxPayload)
	} else if err != nil {
		return http.StatusBadRequest, "the payload broke off"
	}
	a := arrival(trigger, "")
	// A delivery that is repeated after an upgrade must still have the id that was stored for it.
	a.Event.ID = "trigger:" + trigger.ID + ":" + digest.Of(cmp.Or(deliveryID(r.Header), record.NewID()))
	// Some senders, such as GitHub, put the address that they call into the payload.
	a.Payload = s.Secrets.Hide(strings.ReplaceAll(strings.ToValidUTF8(string(body), "\uFFFD"), token, "[secret]"))
	if len(a.Payload) > keptPayload {
		a.Payload = clip.Head(a.Payload, keptPayload) + "\n[cut; it had " + human.Size(int64(len(body))) + "]"
	}
	if s.Store.Write(record.Writes{Arrivals: []record.Arrival{a}}) != nil {
		return http.StatusServiceUnavailable, failed
	}
	return http.StatusAccepted, "accepted"
}

// findTrigger returns the zero Alarm if no trigger of a present owner has the token.
func (s *scheduler) findTrigger(tokenSum string) (record.Alarm, error) {
	a, err := s.Store.Trigger(tokenSum)
	if a.ID != "" && s.Person(record.UserKey(a.At, a.By)).Role == record.Owner {
		return a, nil
	}
	return record.Alarm{}, err
}

func (s *scheduler) mayCall(trigger string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, limiter := range s.calls {
		if limiter.Tokens() >= callBurst { // a full limiter is the same as a new one, so it need not be kept
			delete(s.calls, id)
		}
	}
	if s.calls[trigger] == nil {
		s.calls[trigger] = rate.NewLimiter(rate.Every(callEvery), callBurst)
	}
	return s.calls[trigger].Allow()
}

func deliveryID(h http.Header) string {
	for name := range strings.FieldsSeq(deliveryHeaders) {
		if id := h.Get(name); id != "" {
			return id
		}
	}
	return ""
}
