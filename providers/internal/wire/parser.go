package wire

import (
	"bytes"
	"strings"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

// tags enclose reasoning that a model writes into its text.
type tags struct {
	open, close string
	// opened says that the prompt ends with the opening tag.
	opened bool
}

// chooseTags picks by provider, model, chat template and capabilities.
func chooseTags(p *table.Provider, s Spec) tags {
	t := tags{open: "<think>", close: "</think>"}
	switch {
	case s.Is("gpt-oss"), strings.Contains(s.Template, "<|channel|>"):
		return tags{} // Harmony has channels, which every server takes apart
	case s.ServerParses, p.Protocol == table.Messages && s.Is("claude"):
		return tags{}
	case p.Has(table.ThoughtSignatures):
		t = tags{open: "<thought>", close: "</thought>"}
	case s.Is("magistral"), strings.Contains(s.Template, "[THINK]"):
		t = tags{open: "[THINK]", close: "[/THINK]"}
	case s.Is("seed-oss"), strings.Contains(s.Template, "<seed:think>"):
		t = tags{open: "<seed:think>", close: "</seed:think>"}
	}
	if at := strings.LastIndex(s.Template, "add_generation_prompt"); at >= 0 {
		t.opened = strings.Contains(s.Template[at:], t.open) && !strings.Contains(s.Template[at:], t.close)
	}
	return t
}

// A Parser parts one reply's reasoning from its text, and reports both as
// events. How the reply was cut into chunks changes nothing. Tags between
// backticks are text, as is a tag in mid-answer that is never closed.
type Parser struct {
	tags tags
	emit func(providers.Event)

	text    []byte // the answer so far
	sent    int    // how much of it was reported
	thought []byte // since the opening tag
	told    int    // how much of it was reported
	held    []byte // what may be the start of a tag

	inside, thinking bool // between tags; between ThinkingStart and ThinkingComplete
	answered, tagged bool // text has more than white space; a tag was seen
	inCode           bool
}

// NewParser returns the parser for one reply of a model.
func NewParser(p *table.Provider, s Spec, emit func(providers.Event)) *Parser {
	t := chooseTags(p, s)
	return &Parser{tags: t, emit: emit, inside: t.opened}
}

// Think takes reasoning that the provider has set apart.
func (p *Parser) Think(chunk string) {
	if chunk == "" {
		return
	}
	if p.tags.opened && !p.tagged && len(p.thought)+len(p.held) == 0 {
		p.inside = false // the server has dealt with the prompt's tag
	}
	p.think(chunk)
}

// Text takes content, which may hold tags.
func (p *Parser) Text(chunk string) {
	for i := range len(chunk) {
		p.held = append(p.held, chunk[i])
		p.match()
	}
	p.report()
}

// End reports what was held back and returns the whole answer.
func (p *Parser) End() string {
	for _, b := range p.held {
		p.keep(b)
	}
	p.held = nil
	p.report()
	switch {
	case p.inside && p.answered:
		p.text = append(append(p.text, p.tags.open...), p.thought...)
	case p.inside && !p.tagged:
		p.text = p.thought // the template promised reasoning, but this was the answer
	}
	p.inside, p.answered = false, true
	p.report()
	p.complete()
	return string(p.text)
}

// match acts on held if it is a tag, and lets go of what cannot begin one.
func (p *Parser) match() {
	for len(p.held) > 0 {
		tag := p.tags.open
		if p.inside {
			tag = p.tags.close
		}
		if !p.inCode && string(p.held) == tag {
			p.cross()
			return
		}
		if !p.inCode && len(p.held) < len(tag) && tag[:len(p.held)] == string(p.held) {
			return
		}
		p.keep(p.held[0])
		p.held = p.held[:copy(p.held, p.held[1:])]
	}
}

func (p *Parser) cross() {
	p.report()
	if p.inside {
		p.complete()
	} else if !p.answered {
		p.text = p.text[:0]
	}
	p.inside, p.tagged = !p.inside, true
	p.held, p.thought, p.told = p.held[:0], p.thought[:0], 0
}

func (p *Parser) keep(b byte) {
	if p.inside {
		p.thought = append(p.thought, b)
		return
	}
	blank := b == ' ' || b == '\n' || b == '\r' || b == '\t'
	if blank && p.tagged && !p.answered {
		return // the gap between reasoning and answer
	}
	if b == '`' && !bytes.HasSuffix(p.text, []byte("`")) {
		p.inCode = !p.inCode
	}
	p.text = append(p.text, b)
	p.answered = p.answered || !blank
}

func (p *Parser) report() {
	if p.answered && p.sent < len(p.text) {
		p.complete()
		p.emit(providers.Event{Kind: providers.TextChunk, Text: string(p.text[p.sent:])})
		p.sent = len(p.text)
	}
	if p.inside && p.told < len(p.thought) {
		p.think(string(p.thought[p.told:]))
		p.told = len(p.thought)
	}
}

func (p *Parser) think(chunk string) {
	if !p.thinking {
		p.thinking = true
		p.emit(providers.Event{Kind: providers.ThinkingStart})
	}
	p.emit(providers.Event{Kind: providers.ThinkingChunk, Text: chunk})
}

func (p *Parser) complete() {
	if p.thinking {
		p.thinking = false
		p.emit(providers.Event{Kind: providers.ThinkingComplete})
	}
}
