package terminal

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sayso/sayso/bridge"
)

const (
	maxMenus = 32 // older ones can no longer be picked from
	// readingTime is less than a person needs to notice a new card.
	readingTime = time.Second
)

// A menu is a message with buttons. Only the newest can be picked from.
type menu struct {
	id, text string
	buttons  []bridge.Button
	// covered is set if this card came while another waited. It is when the numbers changed their meaning.
	covered time.Time
}

func buttonsOf(m bridge.Message) []bridge.Button {
	return slices.Concat(m.Choices, slices.Concat(m.Buttons...))
}

// isCard reports whether a run waits for an answer to m. A card that is not a question has a button that denies it.
func isCard(m bridge.Message) bool {
	denies := func(b bridge.Button) bool { return b.Style == bridge.Negative }
	return m.Question ||
		slices.ContainsFunc(buttonsOf(m), denies)
}

// tooSoon reports whether a person's choice was meant for the card before the newest.
func (t *Terminal) tooSoon(line string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.typed || len(t.menus) == 0 {
		return false
	}
	newest := t.menus[len(t.menus)-1]
	return time.Since(newest.covered) < readingTime && newest.find(line) >= 0
}

// pick reads a line as a choice from the newest menu. Any other message leaves
// the menus behind, so that a later "2" meant for the agent presses nothing.
// A card on top stays, since the hub says when that is settled.
func (t *Terminal) pick(line string) *bridge.Tap {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.menus) == 0 {
		return nil
	}
	newest := t.menus[len(t.menus)-1]
	if i := newest.find(line); i >= 0 {
		return &bridge.Tap{Data: newest.buttons[i].Data, Message: newest.id}
	}
	if _, isCard := t.cards[newest.id]; !isCard {
		t.menus = nil
	}
	return nil
}

// find matches a label, or else a number, a yes or a no, or else the first word of just one label.
func (m menu) find(line string) int {
	labelled := func(b bridge.Button) bool { return strings.EqualFold(b.Label, line) }
	if i := slices.IndexFunc(m.buttons, labelled); i >= 0 {
		return i
	}
	if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(m.buttons) {
		return n - 1
	}
	found, line := -1, strings.ToLower(line)
	meant := map[string]bridge.Style{"y": bridge.Positive, "yes": bridge.Positive, "n": bridge.Negative,
		"no": bridge.Negative}[line]
	for i, b := range m.buttons {
		label := simplify(b.Label)
		if label == line || meant != "" && b.Style == meant {
			return i
		}
		if first, _, _ := strings.Cut(label, " "); simplify(first) == line {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// simplify drops a label's case, and the symbols round it.
func simplify(label string) string {
	isSymbol := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.ToLower(strings.TrimFunc(label, isSymbol))
}

// forget ends all that a message stood for. It reports whether that uncovered an older menu.
func (t *Terminal) forget(id string) (uncovered bool) {
	delete(t.cards, id)
	if t.working == id {
		t.working = ""
	}
	i := slices.IndexFunc(t.menus, func(m menu) bool { return m.id == id })
	if i < 0 {
		return false
	}
	t.menus = slices.Delete(t.menus, i, i+1)
	return i > 0 && i == len(t.menus)
}

func (t *Terminal) openMenu(m menu, card bool) {
	if card { // once it is settled the run goes on, so only older cards are offered again, and no menus
		t.menus = slices.DeleteFunc(t.menus, func(old menu) bool { _, isCard := t.cards[old.id]; return !isCard })
		if len(t.menus) > 0 {
			m.covered = time.Now()
		}
	}
	t.menus = append(t.menus[max(0, len(t.menus)+1-maxMenus):], m)
}
