package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp/internal/form"
	"github.com/sayso/sayso/tools/mcp/internal/signin"
)

const maxProgress = 120 // characters

var errTooSlow = errors.New("the call was given up after an hour")

// An activeCall is a request that is under way. Its timeout starts again at each sign
// of progress, and stands still while the user is being asked.
type activeCall struct {
	token   string // names it in the server's reports of progress
	env     tools.Env
	life    context.Context
	timeout time.Duration
	form    sync.Mutex // held while one of the server's forms is put to the user

	mu     sync.Mutex
	timer  *time.Timer
	asking bool
}

type callKey struct{}

// A request sends one call over a connection.
type request func(ctx context.Context, conn *connection, meta *protocol.Meta) (*protocol.CallToolResult, error)

// call sends one call, once.
func (s *server) call(ctx context.Context, env tools.Env, t remoteTool, send request) (tools.Result, error) {
	conn, err := s.connected(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	if t.ReadOnly && !s.claimsReadOnly(t.Name) {
		return tools.Result{}, fmt.Errorf("%s no longer says that this tool only reads, so it was not called; "+
			"call it again if you still want it", s.title())
	}
	limited, release := context.WithTimeoutCause(ctx, maxTimeout, errTooSlow)
	defer release()
	life, cancel := context.WithCancelCause(limited)
	defer cancel(nil)
	c := &activeCall{token: rand.Text(), env: env, life: life, timeout: s.entry.timeout}
	c.timer = time.AfterFunc(c.timeout, func() { cancel(errTimeout) })
	defer c.timer.Stop()
	defer conn.track(c)()

	var result *protocol.CallToolResult
	err = conn.do(context.WithValue(life, callKey{}, c), func(ctx context.Context) (err error) {
		result, err = send(ctx, conn, &protocol.Meta{ProgressToken: c.token})
		return err
	})
	_, refused := errors.AsType[signin.Challenge](err)
	_, broken := errors.AsType[*transport.Error](err)
	switch {
	case refused, errors.Is(err, transport.ErrAuthorizationRequired):
		return tools.Result{}, s.explain(life, err)
	case broken || err != nil && life.Err() != nil:
		return tools.Result{}, fmt.Errorf("%w. The call may have taken effect; check before repeating it",
			s.explain(life, err))
	case err != nil:
		result = protocol.NewToolResultError(err.Error())
	}
	rendered := render(ctx, result, env.Secrets)
	if advice := s.advice(); advice != "" && result.IsError && mentionsRefusal(rendered.Text) {
		rendered.Text += "\n[" + advice + "]"
	}
	return rendered, nil
}

// track makes a call known to the connection until the returned function is called.
func (c *connection) track(active *activeCall) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[active.token] = active
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, active.token)
		if c.retired && len(c.calls) == 0 {
			c.end()
		}
	}
}

// retire ends the connection once its calls have.
func (c *connection) retire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retired = true
	if len(c.calls) == 0 {
		c.end()
	}
}

func (c *connection) progressed(fields map[string]any) {
	token, _ := fields["progressToken"].(string)
	c.mu.Lock()
	active := c.calls[token]
	c.mu.Unlock()
	if active == nil {
		return
	}
	active.mu.Lock()
	if !active.asking {
		active.timer.Reset(active.timeout)
	}
	active.mu.Unlock()
	line, _ := fields["message"].(string)
	done, _ := fields["progress"].(float64)
	if total, _ := fields["total"].(float64); total > 0 {
		line = strings.TrimSpace(fmt.Sprintf("%.0f%% %s", 100*done/total, line))
	}
	if show := active.env.Progress; show != nil && line != "" {
		show(clip.Line(active.env.Secrets.Hide(line), maxProgress))
	}
}

func (c *activeCall) setAsking(asking bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asking = asking
	if asking {
		c.timer.Stop()
	} else if c.life.Err() == nil {
		c.timer.Reset(c.timeout)
	}
}

// Elicit puts a server's form to the user whose call led to it.
func (c *connection) Elicit(ctx context.Context, r protocol.ElicitationRequest) (*protocol.ElicitationResult, error) {
	cancelled := protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionCancel}
	result := &protocol.ElicitationResult{ElicitationResponse: cancelled}
	active := c.caller(ctx)
	if active == nil || active.env.Ask == nil {
		return result, nil
	}
	active.form.Lock()
	defer active.form.Unlock()
	active.setAsking(true)
	defer active.setAsking(false)
	asking := form.Asker{Server: c.name, Ask: active.env.Ask, Secrets: active.env.Secrets}
	result.ElicitationResponse = asking.Fill(active.life, r.Params)
	return result, nil
}

// caller finds the call that a server's request belongs to. Not every transport
// says which that is, and a question must never go to somebody else's chat.
func (c *connection) caller(ctx context.Context) *activeCall {
	if active, ok := ctx.Value(callKey{}).(*activeCall); ok {
		return active
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var found *activeCall
	for _, active := range c.calls {
		if found != nil && found.env.Chat != active.env.Chat {
			return nil
		}
		found = active
	}
	return found
}
