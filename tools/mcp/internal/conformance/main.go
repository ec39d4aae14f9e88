// Command conformance is the client for the protocol's conformance suite. It runs
// "sayso chat" against one scenario's server, and plays the model, the user and the browser.
//
//	conformance SAYSO SERVER-URL
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	timeLimit = 50 * time.Second
	// These start the model's last answer.
	worked, failed = "WORKED", "FAILED"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: conformance SAYSO SERVER-URL")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(sayso, server string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	dir, err := os.MkdirTemp("", "sayso-conformance")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "mcp.json"), serversFile(server), 0o600); err != nil {
		return err
	}
	provider := httptest.NewServer(http.HandlerFunc(model))
	defer provider.Close()

	cmd := exec.CommandContext(ctx, sayso, "chat")
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	cmd.Env = []string{"HOME=" + dir, "SAYSO_DATA_DIR=" + dir, "SAYSO_OFFLINE=true",
		"SAYSO_MODEL=openai/scripted", "OPENAI_API_KEY=none", "OPENAI_BASE_URL=" + provider.URL + "/v1"}
	keyboard, err := cmd.StdinPipe()
	screen, err2 := cmd.StdoutPipe()
	if err := errors.Join(err, err2); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = user(ctx, screen, keyboard)
	_ = keyboard.Close()
	_, _ = io.Copy(os.Stdout, screen)
	return errors.Join(err, cmd.Wait())
}

// serversFile is the mcp.json that an operator would write, given what the scenario says of the client.
func serversFile(server string) []byte {
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) // Most scenarios give none.
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "auth/basic-cimd" {
		// The suite expects this address, and does not pass it on.
		given.ID = "https://conformance-test.local/client-metadata.json"
	}
	return fmt.Appendf(nil, `{"mcpServers":{"suite":{"url":%q,"oauth":{"clientId":%q,"clientSecret":%q}}}}`,
		server, given.ID, given.Secret)
}

// user approves each card, takes each form's defaults, and pastes the address at which each sign-in ends.
func user(ctx context.Context, screen io.Reader, keyboard io.Writer) error {
	link := regexp.MustCompile(`http://localhost:\d+/\S*code_challenge=[^\s)>]+`)
	fmt.Fprintln(keyboard, "Use the server's first tool.")
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		fmt.Println(line)
		switch {
		case line == "[1] Approve", line == "[1] Use the defaults":
			fmt.Fprintln(keyboard, "1")
		case link.MatchString(line):
			address, err := browse(ctx, link.FindString(line))
			if err != nil {
				return err
			}
			fmt.Fprintln(keyboard, address)
		case strings.HasPrefix(line, worked):
			return nil
		case strings.HasPrefix(line, failed), strings.Contains(line, "I could not use that address"):
			return errors.New(line)
		}
	}
	return errors.New("sayso ended without an answer")
}

// browse opens a sign-in page, which in the suite redirects at once.
func browse(ctx context.Context, page string) (next string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return "", err
	}
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	next = response.Header.Get("Location")
	if next == "" {
		return "", errors.New("the sign-in page answered " + response.Status)
	}
	return next, nil
}
