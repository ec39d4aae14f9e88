package wire

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

func randomHistory(r *rand.Rand) (turns [][]providers.Message) {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	for range r.IntN(8) {
		text := pick("", " \n", "words")
		if r.IntN(3) == 0 {
			images := []providers.Image{{MediaType: "image/png"}, {MediaType: "image/heic"}}[:r.IntN(3)]
			turns = append(turns, []providers.Message{{Role: providers.User, Text: text, Images: images}})
			continue
		}
		foreign := &providers.Replay{Model: "other/model"}
		turn := []providers.Message{{Role: providers.Assistant, Text: text, Replay: foreign}}
		for _, id := range []string{"abcdefghi", "functions.add:0", "call_" + strings.Repeat("x", 50)}[:r.IntN(4)] {
			turn[0].Calls = append(turn[0].Calls, providers.Call{ID: id,
				Name: pick("add", "", "a b.c"), Arguments: pick("", "{}", `{"a":`, "[1]", "null")})
			turn = append(turn, providers.Message{Role: providers.Tool, CallID: id, Text: pick("", "5")})
		}
		turns = append(turns, turn)
	}
	return turns
}

func TestAnyHistoryIsMendedIntoAValidAndStableOne(t *testing.T) {
	name, nine := regexp.MustCompile(`^[\w-]{1,40}$`), regexp.MustCompile(`^[A-Za-z0-9]{9}$`)
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		strict := r.IntN(2) == 0
		p := &table.Provider{Quirks: map[bool]table.Quirk{true: table.StrictHistory}[strict]}
		spec := Spec{Info: providers.Info{Name: "p/m", Tools: r.IntN(4) > 0, Vision: r.IntN(2) == 0}}
		turns := randomHistory(r)
		req := providers.Request{Messages: slices.Concat(turns...), Tools: make([]providers.ToolSpec, 1)}
		stored, _ := json.Marshal(req)
		out := Mend(p, spec, req)
		check := func(ok bool, rule string) {
			if !ok {
				t.Fatalf("seed %d: %s\n%+v", seed, rule, out)
			}
		}
		now, _ := json.Marshal(req)
		check(string(stored) == string(now), "the request is left as it is")
		check(out[0].Role == providers.User && out[len(out)-1].Role != providers.Assistant,
			"a user begins, and no assistant ends")

		var open, seen []string
		for i, m := range out {
			check(!isBlank(m.Text) || len(m.Images)+len(m.Calls) > 0, "no message is empty")
			check(m.Replay == nil && (spec.Vision && len(m.Images) == 1 || len(m.Images) == 0) &&
				(spec.Tools || len(m.Calls) == 0), "the model gets only what it can take")
			check(i == 0 || m.Role != providers.Assistant || out[i-1].Role != providers.Assistant,
				"assistants do not meet")
			check(i == 0 || !strict || m.Role != providers.User || out[i-1].Role == providers.Assistant,
				"roles alternate")
			if m.Role == providers.Tool {
				check(len(open) > 0 && open[0] == m.CallID, "a result has its call")
				open = open[1:]
				continue
			}
			check(len(open) == 0, "a call has its result")
			for _, c := range m.Calls {
				check(name.MatchString(c.ID) && (!strict || nine.MatchString(c.ID)) && !slices.Contains(seen, c.ID),
					"ids are valid and unique")
				check(name.MatchString(c.Name) && c.Arguments[0] == '{' && json.Valid([]byte(c.Arguments)),
					"calls are valid")
				open, seen = append(open, c.ID), append(seen, c.ID)
			}
		}
		before := Mend(p, spec, providers.Request{Messages: slices.Concat(turns[:len(turns)/2]...), Tools: req.Tools})
		if n := len(before); before[n-1].Text == goOn().Text {
			before = before[:n-1]
		}
		check(reflect.DeepEqual(before, out[:len(before)]), "a longer history extends the shorter")
	}
}
