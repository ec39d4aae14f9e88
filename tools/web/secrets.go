package web

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

func reference(s secret.Named) string { return "${" + s.Name + "}" }

// escapedReference is how the reference stands in a parsed URL.
func escapedReference(s secret.Named) string { return "$%7B" + s.Name + "%7D" }

// escapeReferences lets a URL be parsed wherever its references stand.
func (c *client) escapeReferences(address string) string {
	for _, s := range c.secrets {
		address = strings.ReplaceAll(address, reference(s), escapedReference(s))
	}
	return address
}

// shownURL is u with its references as the model wrote them.
func (c *client) shownURL(u *url.URL) string {
	address := u.String()
	for _, s := range c.secrets {
		address = strings.ReplaceAll(address, escapedReference(s), reference(s))
	}
	return address
}

// fillSecrets returns the request as it is sent, and the names of the secrets
// in it. Any other "${…}" is ordinary text, such as part of a script.
func (c *client) fillSecrets(env tools.Env, e exchange) (filled exchange, used []string, err error) {
	address := c.shownURL(e.url)
	var inURL, inHeader, inBody []string
	for _, s := range c.secrets {
		if !strings.Contains(address+"\n"+formatHeaders(e.header)+e.body, reference(s)) {
			continue
		}
		if err := allowSecret(s, env, e.url); err != nil {
			return e, nil, err
		}
		escaped, body := strings.ReplaceAll(url.QueryEscape(s.Value), "+", "%20"), s.Value
		switch kind := strings.ToLower(e.header.Get("Content-Type")); {
		case strings.Contains(kind, "json"):
			quoted, _ := json.Marshal(s.Value)
			body = string(quoted[1 : len(quoted)-1])
		case strings.Contains(kind, "x-www-form-urlencoded"):
			body = escaped
		}
		env.Secrets.Add(s.Value, escaped, body) // a server may repeat it as it was sent
		used = append(used, s.Name)
		inURL = append(inURL, reference(s), escaped)
		inHeader = append(inHeader, reference(s), s.Value)
		inBody = append(inBody, reference(s), body)
	}
	if len(used) == 0 {
		return e, nil, nil
	}
	if e.url, err = url.Parse(strings.NewReplacer(inURL...).Replace(address)); err != nil {
		return e, nil, fmt.Errorf("%s cannot stand in that part of the URL; put it in a header", used[0])
	}
	if user := e.url.User; user != nil { // it is sent as basic authentication
		password, _ := user.Password()
		env.Secrets.Add(base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password)))
	}
	e.header, e.body = e.header.Clone(), strings.NewReplacer(inBody...).Replace(e.body)
	for _, values := range e.header {
		for i := range values {
			values[i] = strings.NewReplacer(inHeader...).Replace(values[i])
		}
	}
	return e, used, nil
}

// allowSecret says why the secret may not go to target.
func allowSecret(s secret.Named, env tools.Env, target *url.URL) error {
	switch {
	case env.Guest:
		return fmt.Errorf("only an owner's request can use %s", s.Name)
	case len(s.Hosts) == 0:
		return fmt.Errorf("%s is for commands only; the operator can list it as %s@%s in SAYSO_SECRETS",
			s.Name, s.Name, place.Hostname(target))
	case !place.Hosts(s.Hosts).Match(target):
		return fmt.Errorf("%s may be sent only to %s, not to %s", s.Name, strings.Join(s.Hosts, " and "), target.Host)
	case target.Scheme != "https" && !nearby(place.Hostname(target)):
		return fmt.Errorf("%s would cross the internet unencrypted; use https://", s.Name)
	}
	return nil
}
