package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestManyChangesShowOnlyTheirLines(t *testing.T) {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "line %d;\n", i)
	}
	before := text.String()
	after := strings.ReplaceAll(before, "7;", "7!") + "end\n"
	if plus, minus := Count(Unified(t.Context(), "a", "a", before, after)); plus != 301 || minus != 300 {
		t.Errorf("300 changed lines and a new one show as +%d -%d", plus, minus)
	}
}

func TestEditsLeadToTheNewText(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "x"}), 150, 300)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		got, err := udiff.Apply(before, lineEdits(t.Context(), before, after, maxRounds))
		if got != after || (Unified(t.Context(), "a", "a", before, after) == "") != (before == after) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
