package directory_test

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sayso/sayso/providers"
)

// TestRecordings replays real providers' streams, and compares each reply with
// the line that an independent parser wrote for it.
func TestRecordings(t *testing.T) {
	sections := strings.Split(shared(t, "streams/SOURCES.md"), "\n### ")[1:]
	numbered := regexp.MustCompile(`(?m)^\d+\. (text .*)$`)
	replayed := 0
	for _, section := range sections {
		file, _, _ := strings.Cut(section, "\n")
		lines := numbered.FindAllStringSubmatch(section, -1)
		if lines == nil {
			continue
		}
		replayed++
		t.Run(file, func(t *testing.T) {
			provider, _, _ := strings.Cut(file, "/")
			settings, name := keyed(), provider+"/m"
			switch {
			case strings.HasPrefix(file, "openai/chat"), provider == "ollama": // Ollama's compatible endpoint
				settings["OPENAI_BASE_URL"], name = "http://compatible.test/v1", "openai/m"
			case provider == "vercel":
				name = "vercel/google/gemini-3-pro-preview"
			}
			s := newStage(t, settings, everyModel)
			bodies := recorded(t, file)
			equal(t, len(bodies), len(lines))
			for i, line := range lines {
				s.chat = always(200, bodies[i])
				reply, thought, err := s.try(name, ask("hi"))
				if strings.Contains(line[1], "insufficient_quota") {
					equal(t, providers.KindOf(err), providers.Quota)
					continue
				}
				must(t, err)
				compare(t, provider, line[1], reply, thought)
				echoed := s.send(name, history(after(reply)...)).body
				sealed := regexp.MustCompile(`"(?:signature|thought_signature|data)":"([^"]+)"|` +
					`output_item.done.*?"encrypted_content":"([^"]+)"`)
				for _, m := range sealed.FindAllStringSubmatch(bodies[i], -1) {
					contains(t, echoed, m[1]+m[2])
				}
			}
		})
	}
	equal(t, replayed, 21)
}

func recorded(t *testing.T, file string) (bodies []string) {
	text := shared(t, "streams/"+file)
	if strings.HasSuffix(file, ".json") {
		var exchanges []struct{ Body string }
		must(t, json.Unmarshal([]byte(text), &exchanges))
		for _, e := range exchanges {
			bodies = append(bodies, e.Body)
		}
		return bodies
	}
	for line := range strings.Lines(text) {
		var event struct{ Type string }
		must(t, json.Unmarshal([]byte(line), &event))
		if bodies == nil || event.Type == "response.created" {
			bodies = append(bodies, "")
		}
		if event.Type != "" {
			bodies[len(bodies)-1] += "event: " + event.Type + "\n"
		}
		bodies[len(bodies)-1] += events(strings.TrimSpace(line))
	}
	if !strings.HasPrefix(bodies[0], "event:") {
		bodies[0] += events("[DONE]")
	}
	return bodies
}

func compare(t *testing.T, provider, line string, reply providers.Reply, thought string) {
	find := func(pattern string) string {
		if m := regexp.MustCompile(pattern).FindStringSubmatch(line); m != nil {
			return m[1]
		}
		return ""
	}
	number := func(pattern string) int { n, _ := strconv.Atoi(find(pattern)); return n }

	text, err := strconv.Unquote(find(`^text (".*?"); `))
	must(t, err)
	equal(t, reply.Text, text)
	equal(t, utf8.RuneCountInString(thought), number(`reasoning (\d+) characters`))
	equal(t, reply.Truncated, false)

	var calls []providers.Call
	for _, m := range regexp.MustCompile("`([^` ]+)` (\\w+) (?:`([^`]+)`|\\(empty)").FindAllStringSubmatch(line, -1) {
		calls = append(calls, providers.Call{ID: m[1], Name: m[2], Arguments: cmp.Or(m[3], "{}")})
	}
	equal(t, reply.Calls, calls)

	want := providers.Usage{Input: number(`(?:prompt|input)_tokens=(\d+)`),
		Output:    number(`(?:completion|output)_tokens=(\d+)`),
		CacheRead: number(`cached_tokens=(\d+)`), Reasoning: number(`reasoning_tokens=(\d+)`)}
	if provider == "llamacpp" { // its cache count is in the timings, which the line leaves out
		want.CacheRead = map[int]int{139: 138, 197: 161}[want.Input]
	}
	if provider == "google" {
		want.Reasoning = number(`total_tokens=(\d+)`) - want.Input - want.Output
	}
	if provider == "xai" || provider == "vercel" || provider == "google" {
		want.Output += want.Reasoning
	}
	if usd, err := strconv.ParseFloat(find(`cost=([\d.e-]+)`), 64); err == nil {
		want.Billed = &usd
	}
	equal(t, reply.Usage, want)
}

func TestRecordedErrors(t *testing.T) {
	var replies []struct {
		Status int
		Body   string
	}
	must(t, json.Unmarshal([]byte(shared(t, "streams/errors/oversized-prompt.json")), &replies))
	equal(t, len(replies), 6)
	s := newStage(t, keyed(), everyModel)
	for _, r := range replies {
		s.chat = always(r.Status, r.Body)
		for _, name := range protocols() {
			_, _, err := s.try(name, ask("hi"))
			want := map[int]providers.Kind{400: providers.Overflow, 429: providers.RateLimit}[r.Status]
			equal(t, providers.KindOf(err), want)
		}
	}
}

// protocols names a model for each adapter.
func protocols() []string { return []string{"deepseek/m", "openai/m", "anthropic/m", "ollama/m"} }
