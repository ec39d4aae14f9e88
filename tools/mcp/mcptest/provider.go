// Package mcptest is a stand-in for a hosted MCP server and its OAuth provider. It needs no network.
package mcptest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// The stand-in's addresses.
const (
	origin = "https://mail.test"
	issuer = "https://login.test"
	// URL is the MCP endpoint.
	URL = origin + "/mcp"
)

// A Service is a mail server with the tools read, send, slow and book. Reading
// needs the scope "read" and sending "send". Its refresh tokens are good for one use.
// Set its fields before using it.
type Service struct {
	// Open says that it needs no sign-in.
	Open bool
	// Preset, if not "", is the secret of the only client, "preset".
	Preset string
	// Before, if not nil, may answer a request in the service's place.
	Before func(http.ResponseWriter, *http.Request) (answered bool)

	mu      sync.Mutex
	grants  map[string]url.Values // the sign-in behind each code, access token and refresh token
	counts  map[string]int
	answers chan json.RawMessage
}

func (s *Service) lock() (unlock func()) {
	s.mu.Lock()
	if s.grants == nil {
		s.grants, s.counts, s.answers = map[string]url.Values{}, map[string]int{}, make(chan json.RawMessage, 1)
	}
	return s.mu.Unlock
}

// Count says how often a tool ran, a grant type succeeded, or "register" was called.
func (s *Service) Count(what string) int {
	defer s.lock()()
	return s.counts[what]
}

// Revoke ends every token of a kind: "access" or "refresh".
func (s *Service) Revoke(kind string) {
	defer s.lock()()
	for token := range s.grants {
		if strings.HasPrefix(token, kind) {
			delete(s.grants, token)
		}
	}
}

// Consent plays the user at a sign-in page, and returns the address at which the browser ends.
func (s *Service) Consent(link string) string {
	defer s.lock()()
	page, _ := url.Parse(link)
	query := page.Query()
	answer := url.Values{"code": {s.issue("code", query)}, "state": {query.Get("state")}, "iss": {issuer}}
	return query.Get("redirect_uri") + "?" + answer.Encode()
}

func (s *Service) issue(kind string, grant url.Values) string {
	token := kind + "-" + rand.Text()
	s.grants[token] = grant
	return token
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.Before != nil && s.Before(w, r) {
		return
	}
	switch r.Method + " https://" + r.URL.Host + r.URL.Path {
	case "POST " + URL:
		s.serveMCP(w, r)
	case "GET " + origin + "/.well-known/oauth-protected-resource":
		reply(w, http.StatusOK, object{
			"resource": origin, "authorization_servers": []string{issuer}, "scopes_supported": []string{"read"},
		})
	case "GET " + issuer + "/.well-known/oauth-authorization-server":
		reply(w, http.StatusOK, object{
			"issuer":                 issuer,
			"authorization_endpoint": issuer + "/authorize?tenant=1",
			"token_endpoint":         issuer + "/token",
			"registration_endpoint":  issuer + "/register",

			"authorization_response_iss_parameter_supported": true,
		})
	case "POST " + issuer + "/register":
		defer s.lock()()
		s.counts["register"]++
		if s.Preset != "" {
			reply(w, http.StatusForbidden, object{"error": "access_denied"})
			return
		}
		reply(w, http.StatusCreated, object{"client_id": rand.Text()})
	case "POST " + issuer + "/token":
		s.serveToken(w, r)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (s *Service) serveToken(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	spent := r.FormValue("code") + r.FormValue("refresh_token")
	grant := s.grants[spent]
	delete(s.grants, spent)
	proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	proven := base64.RawURLEncoding.EncodeToString(proof[:]) == grant.Get("code_challenge") &&
		r.FormValue("redirect_uri") == grant.Get("redirect_uri")
	if grant == nil || r.FormValue("client_id") != grant.Get("client_id") || r.FormValue("client_secret") != s.Preset ||
		r.FormValue("resource") != origin || r.FormValue("code") != "" && !proven {
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	s.counts[r.FormValue("grant_type")]++
	reply(w, http.StatusOK, object{
		"access_token": s.issue("access", grant), "refresh_token": s.issue("refresh", grant), "expires_in": 3600,
	})
}

// RoundTrip serves a request through a pipe, so that streams work under a fake clock.
func (s *Service) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	body, pipe := io.Pipe()
	response := &http.Response{Header: http.Header{}, Body: body, Request: r}
	w := &pipedResponse{Writer: pipe, response: response, ready: make(chan struct{})}
	go func() {
		defer pipe.Close()
		defer w.WriteHeader(http.StatusOK)
		s.ServeHTTP(w, r.Clone(r.Context()))
	}()
	<-w.ready
	return w.response, nil
}

type pipedResponse struct {
	io.Writer
	response *http.Response
	ready    chan struct{}
	once     sync.Once
}

func (p *pipedResponse) Header() http.Header { return p.response.Header }

func (p *pipedResponse) WriteHeader(status int) {
	p.once.Do(func() { p.response.StatusCode = status; close(p.ready) })
}
