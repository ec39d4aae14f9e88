package models

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
)

const maxSuggestions = 25

func (f feature) suggestModels(ctx context.Context, typed string) []string {
	return closeModels(allModels(ctx, f.Models), typed, maxSuggestions)
}

// allModels names the models of every provider that answers in time.
func allModels(ctx context.Context, from hub.Models) []string {
	ctx, cancel := context.WithTimeout(ctx, command.TimeLimit/4)
	defer cancel()
	all := from.Providers(ctx)
	names := make([][]string, len(all))
	var asking sync.WaitGroup
	for i, provider := range all {
		asking.Go(func() {
			models, _ := from.Models(ctx, provider)
			for _, m := range models {
				names[i] = append(names[i], m.Name)
			}
		})
	}
	asking.Wait()
	return slices.Concat(names...)
}

// closeModels returns the names that are like typed, the closest first.
func closeModels(names []string, typed string, limit int) []string {
	const leastScore = 0.6
	scores := map[string]float64{}
	for _, name := range names {
		scores[name] = likeness(strings.ToLower(name), strings.ToLower(typed))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return scores[name] < leastScore })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return names[:min(len(names), limit)]
}

// likeness is 2 for a name that contains typed. For any other it is the share
// of typed's letter pairs that the name has, with the provider left out of both.
func likeness(name, typed string) float64 {
	if strings.Contains(name, typed) {
		return 2
	}
	_, name, _ = strings.Cut(name, "/")
	typed = typed[strings.IndexByte(typed, '/')+1:]
	shared := 0
	for i := range len(typed) - 1 {
		if strings.Contains(name, typed[i:i+2]) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(typed)-1, 1))
}
