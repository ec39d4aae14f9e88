package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/tools"
)

const largestRequest = 1 << 20

type requestArgs struct {
	URL     string   `json:"url"`
	Method  string   `json:"method,omitempty" jsonschema:"default GET"`
	Headers []string `json:"headers,omitempty" jsonschema:"each as Name: value"`
	Body    string   `json:"body,omitempty"`
}

func (c *client) requestTool() tools.Tool {
	description := "Call an HTTP API with any method, headers and body. Returns the status, headers and body."
	if len(c.secrets) > 0 {
		description += " Write a named secret as ${NAME} in the URL, a header or the body."
	}
	return tools.Define(tools.Spec{
		Name:        "http_request",
		Description: description,
		Tier:        approval.HighRisk,
		Deferred:    true,
	}, c.proposeRequest)
}

func (c *client) proposeRequest(_ context.Context, env tools.Env, args requestArgs) (tools.Proposal, error) {
	target, err := c.target(c.escapeReferences(args.URL))
	if err != nil {
		return tools.Proposal{}, err
	}
	header, err := parseHeaders(args.Headers)
	if err != nil {
		return tools.Proposal{}, err
	}
	method := strings.ToUpper(cmp.Or(strings.TrimSpace(args.Method), http.MethodGet))
	if methods := "GET HEAD POST PUT PATCH DELETE OPTIONS"; !slices.Contains(strings.Fields(methods), method) {
		return tools.Proposal{}, errors.New(`"method" must be one of ` + methods)
	}
	detail := fmt.Sprintf("%s %s\n%s", method, c.shownURL(target), formatHeaders(header))
	if args.Body != "" {
		detail += "\n" + args.Body
	}
	if len(detail) > largestRequest {
		return tools.Proposal{}, errors.New("the request is over 1 MB")
	}
	e := exchange{method: method, url: target, header: header, body: args.Body}
	e, used, err := c.fillSecrets(env, e)
	if err != nil {
		return tools.Proposal{}, err
	}
	request := approval.Request{Tier: approval.HighRisk, Action: "Send " + method + " to", Target: target.Host,
		Detail: detail, Reach: reading(args.URL, target)}

	reads := (method == http.MethodGet || method == http.MethodHead) && args.Body == "" && !overridesMethod(header)
	// With a header, a body or a secret, it goes only where it was addressed.
	e.follow = reads && len(header) == 0 && len(used) == 0
	reach := &request.Reach
	reach.Sends, reach.Secrets = !e.follow, used // Headers can carry data out as well as a URL can.
	if !reads {
		reach.Changes = approval.Service
	}
	switch {
	case len(used) > 0: // A secret goes only to the hosts that the operator has named for it.
		request.Detail = "# Uses the secret " + strings.Join(used, " and ") + "\n" + detail
		reach.Places[0].Origin = place.SetUp
	case reads:
		request.Tier = approval.ReadOnly
	}
	execute := func(ctx context.Context, allowed approval.Reach) (tools.Result, error) {
		e.onSite = isComposed(env, allowed)
		r, err := c.do(ctx, e)
		if err != nil && !reads {
			return tools.Result{}, fmt.Errorf("%w. If it was sent, the server may have acted on it", err)
		} else if err != nil {
			return tools.Result{}, err
		}
		defer r.close()
		r.header.Del("Set-Cookie")
		read := reader.Request{Source: r.source()}
		read.Name, read.URL, read.Raw = "", target.String(), true // the URL that was sent may hold a secret
		head := r.statusLine() + "\n" + clip.Head(env.Secrets.Hide(formatHeaders(r.header)), 4<<10) + "\n"
		result, err := c.result(ctx, env, r, read, head)
		result.AsWritten = result.AsWritten && reads // The answer to any other request may be what the model sent.
		return result, err
	}
	return tools.Proposal{Request: request, Execute: execute}, nil
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name = http.CanonicalHeaderKey(strings.TrimSpace(name))
		if !ok || name == "" || strings.Contains(name, " ") || strings.ContainsAny(line, "\r\n\x00") {
			return nil, errors.New(`each header must be one line of the form "Name: value"`)
		}
		reserved := []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade", "Accept-Encoding"}
		if slices.Contains(reserved, name) {
			return nil, fmt.Errorf("the %s header is set for you; leave it out", name)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}

// overridesMethod spots X-HTTP-Method-Override and its kin, with which a GET can delete.
func overridesMethod(header http.Header) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(header)), func(name string) bool {
		return strings.Contains(strings.ToLower(name), "method")
	})
}

func formatHeaders(header http.Header) string {
	var b strings.Builder
	_ = header.Write(&b)
	return strings.ReplaceAll(b.String(), "\r\n", "\n")
}
