package wire

import (
	"bytes"
	"cmp"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

// tags enclose reasoning that a model writes into its text.
type tags struct {
	open, close string
	// opened says that the prompt ends with the opening tag.
	opened bool
	// closeOnly says that the server deals with pairs, so an opening tag is text.
	closeOnly bool
}

// chooseTags picks by provider, model, chat template and capabilities.
func chooseTags(p *table.Provider, s Spec) tags {
	t := tags{open: "<think>", close: "</think>"}
	switch {
	case s.Is("gpt-oss"), strings.Contains(s.Template, "<|channel|>"):
		return tags{} // Harmony has channels, which every server takes apart
	case p.Protocol == table.Messages && s.Is("claude"):
		return tags{}
	case s.ServerParses:
		t.closeOnly = true
	case p.Has(table.ThoughtSignatures):
		t = tags{open: "<thought>", close: "</thought>"}
	case s.Is("magistral"), strings.Contains(s.Template, "[THINK]"):
		t = tags{open: "[THINK]", close: "[/THINK]"}
	case s.Is("seed-oss"), strings.Contains(s.Template, "<seed:think>"):
		t = tags{open: "<seed:think>", close: "</seed:think>"}
	}
	if at := strings.LastIndex(s.Template, "add_generation_prompt"); at >= 0 && !t.closeOnly {
		t.opened = strings.Contains(s.Template[at:], t.open) && !strings.Contains(s.Template[at:], t.close)
	}
	t.opened = t.opened || s.SkipsOpeningTag != nil && s.SkipsOpeningTag.Load()
	return t
}

// A Parser parts one reply's reasoning from its text, and reports both as
// events. How the reply was cut into chunks changes nothing. Tags between
// backticks are text, as is a tag in mid-answer that is never closed. A
// closing tag with no opening one makes all before it reasoning.
type Parser struct {
	tags            tags
	skipsOpeningTag *atomic.Bool
	emit            func(providers.Event)

	text    []byte // the answer so far
	sent    int    // how much of it was reported
	thought []byte // since the opening tag
	told    int    // how much of it was reported
	held    []byte // what may be the start of a tag

	inside   bool // between an opening and a closing tag
	thinking bool // between ThinkingStart and ThinkingComplete
	answered bool // text has more than white space
	tagged   bool // a tag has been seen
	apart    bool // the provider has set reasoning apart
	inCode   bool // between backticks, which includes inFence
	inFence  bool // between lines of three backticks
}

// NewParser returns the parser for one reply of a model.
func NewParser(p *table.Provider, s Spec, emit func(providers.Event)) *Parser {
	t := chooseTags(p, s)
	return &Parser{tags: t, skipsOpeningTag: cmp.Or(s.SkipsOpeningTag, new(atomic.Bool)), emit: emit, inside: t.opened}
}

// Think takes reasoning that the provider has set apart.
func (p *Parser) Think(chunk string) {
	if chunk == "" {
		return
	}
	if p.tags.opened && !p.tagged && len(p.thought)+len(p.held) == 0 {
		p.inside = false // the server has dealt with the prompt's tag
	}
	p.apart = true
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
		p.skipsOpeningTag.Store(false)
	}
	p.inside, p.answered = false, true
	p.report()
	p.complete()
	return string(p.text)
}

// match acts on held if it is a tag, and lets go of what cannot begin one.
func (p *Parser) match() {
	for len(p.held) > 0 {
		if !p.inCode && p.held[0] == cmp.Or(p.tags.open, " ")[0] {
			tag, lone := p.tags.open, ""
			if p.inside {
				tag = p.tags.close
			} else if p.tags.closeOnly {
				tag = ""
			}
			if !p.inside && !p.tagged {
				lone = p.tags.close
			}
			switch held := string(p.held); {
			case held == tag:
				p.cross()
				return
			case held == lone && p.endsReasoning():
				p.discard()
				return
			case held != lone && (strings.HasPrefix(tag, held) || strings.HasPrefix(lone, held)):
				return
			}
		}
		p.keep(p.held[0])
		p.held = p.held[:copy(p.held, p.held[1:])]
	}
}

// endsReasoning reports whether a lone closing tag ends reasoning, and is not
// mentioned in a sentence or in quotes.
func (p *Parser) endsReasoning() bool {
	if p.answered && p.apart || bytes.Contains(p.text, []byte(p.tags.open)) {
		return false
	}
	last, size := utf8.DecodeLastRune(p.text)
	before, _ := utf8.DecodeLastRune(p.text[:len(p.text)-size])
	inSentence := last == ' ' && (unicode.IsLetter(before) || before == ',')
	quoted := before == ' ' && strings.ContainsRune(`"'(“‘`, last)
	return !inSentence && !quoted
}

// discard takes the text so far back, and reports it as reasoning.
func (p *Parser) discard() {
	p.report()
	if p.answered {
		p.emit(providers.Event{Kind: providers.TextDiscard})
		p.think(string(p.text))
		p.complete()
		p.skipsOpeningTag.Store(true)
	}
	p.held, p.text, p.sent = p.held[:0], p.text[:0], 0
	p.answered, p.tagged = false, true
}

// cross passes an opening or a closing tag.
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

// keep adds a byte that is no part of a tag to the reasoning or to the answer.
func (p *Parser) keep(b byte) {
	if p.inside {
		p.thought = append(p.thought, b)
		return
	}
	blank := b == ' ' || b == '\n' || b == '\r' || b == '\t'
	if blank && p.tagged && !p.answered {
		return // the gap between reasoning and answer
	}
	switch {
	case b == '`' && !bytes.HasSuffix(p.text, []byte("`")):
		p.inCode = p.inFence || !p.inCode
	case b == '`' && bytes.HasSuffix(p.text, []byte("``")) && !bytes.HasSuffix(p.text, []byte("```")):
		p.inFence = !p.inFence
		p.inCode = p.inFence
	case b == '\n': // a stray backtick must not hide every later tag
		p.inCode = p.inFence
	}
	p.text = append(p.text, b)
	p.answered = p.answered || !blank
}

// report emits what has been kept since it was last called.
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
