package wire

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

// parse returns the answer, and the events as a script such as "[thought]text".
func parse(t *testing.T, p table.Provider, s Spec, chunks ...string) (answer, script string) {
	var streamed string
	parser := NewParser(&p, s, func(e providers.Event) {
		marks := map[providers.EventKind]string{
			providers.ThinkingStart: "[", providers.ThinkingComplete: "]", providers.TextDiscard: "|",
		}
		script += marks[e.Kind] + e.Text
		switch e.Kind {
		case providers.TextChunk:
			streamed += e.Text
		case providers.TextDiscard:
			streamed = ""
		}
	})
	for _, chunk := range chunks {
		parser.Text(chunk)
	}
	if answer = parser.End(); answer != streamed {
		t.Errorf("%q: the answer is %q, but %q was streamed", chunks, answer, streamed)
	}
	return answer, script
}

const opensThinking = "{% if add_generation_prompt %}<think>\n{% endif %}"

func TestParser(t *testing.T) {
	named := func(id string) Spec { return Spec{Info: providers.Info{Name: "p/" + id}} }
	for _, c := range []struct {
		provider   table.Provider
		spec       Spec
		text, want string
	}{
		{text: "  1 < 2 <thing> <thin", want: "  1 < 2 <thing> <thin"},
		{text: "\n<think>hm </th </think>\n\nyes", want: "[hm </th ]yes"},
		{text: "a <<think>b</think> c", want: "a <[b] c"},
		{text: "<think></think>yes", want: "yes"},
		{text: "<think>cut off", want: "[cut off]"},
		{text: "use `<think>x</think>` or\n```\n<think>\n```", want: "use `<think>x</think>` or\n```\n<think>\n```"},
		{text: "the <think> tag", want: "the [ tag]<think> tag"},
		{text: "hm</think>\n\nyes </think>", want: "hm|[hm]yes </think>"},
		{text: "a ` b.\n</think>yes", want: "a ` b.\n|[a ` b.\n]yes"},
		{text: "\n</think>\nyes", want: "yes"},
		{text: `the </think> tag, or "</think>"`, want: `the </think> tag, or "</think>"`},
		{text: "`</think>`\n```\n`\n</think>\n```", want: "`</think>`\n```\n`\n</think>\n```"},
		{spec: Spec{ServerParses: true}, text: "hm</think>yes", want: "hm|[hm]yes"},
		{spec: named("gpt-oss-20b"), text: "<think>a</think>", want: "<think>a</think>"},
		{spec: Spec{Template: "<|channel|>"}, text: "<think>a</think>", want: "<think>a</think>"},
		{spec: Spec{ServerParses: true}, text: "<think>a</think>", want: "<think>a</think>"},
		{spec: named("Magistral"), text: "[THINK]a[/THINK]b", want: "[a]b"},
		{provider: table.Provider{Quirks: table.ThoughtSignatures}, text: "<thought>a</thought>b", want: "[a]b"},
		{spec: Spec{Template: opensThinking}, text: "a</think>b", want: "[a]b"},
		{spec: Spec{Template: opensThinking}, text: "only", want: "[only]only"},
	} {
		for _, chunks := range [][]string{{c.text}, strings.Split(c.text, "")} {
			if _, got := parse(t, c.provider, c.spec, chunks...); got != c.want {
				t.Errorf("%q: got %q, want %q", chunks, got, c.want)
			}
		}
	}
}

func TestReasoningSetApartOverrulesTheTemplate(t *testing.T) {
	var kinds []providers.EventKind
	note := func(e providers.Event) { kinds = append(kinds, e.Kind) }
	p := NewParser(&table.Provider{}, Spec{Template: opensThinking}, note)
	p.Think("hm")
	p.Text("yes")
	if p.End() != "yes" || len(kinds) != 4 ||
		kinds[2] != providers.ThinkingComplete || kinds[3] != providers.TextChunk {
		t.Errorf("the events are %v", kinds)
	}
}

func FuzzParser(f *testing.F) {
	f.Add(" <think>a</think> b `<think>` <think>c", []byte{1, 3, 0, 9}, false)
	f.Add("é</think><think></think>x", []byte{2}, true)
	f.Fuzz(func(t *testing.T, text string, sizes []byte, opened bool) {
		var spec Spec
		if opened {
			spec.Template = opensThinking
		}
		var chunks []string
		rest := text
		for _, size := range sizes {
			n := min(int(size%12), len(rest))
			chunks, rest = append(chunks, rest[:n]), rest[n:]
		}
		whole, script := parse(t, table.Provider{}, spec, text)
		if answer, got := parse(t, table.Provider{}, spec, append(chunks, rest)...); answer != whole || got != script {
			t.Errorf("%q gives %q, but whole it gives %q", chunks, got, script)
		}
		if !strings.Contains(text, "think>") && whole != text {
			t.Errorf("plain %q became %q", text, whole)
		}
	})
}
