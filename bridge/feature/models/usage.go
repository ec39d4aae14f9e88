package models

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/plot"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

const chartDays = 30

// showUsage covers all chats, as the cap does.
func (f feature) showUsage(ctx context.Context, c command.Call) (command.Reply, error) {
	var today, thisMonth ledger
	days := map[string]agent.Total{}
	midnight, month := wait.LastMidnight(), wait.StartOfMonth()
	err := f.Store.Usage(midnight.AddDate(0, 0, -chartDays), func(u agent.Usage) {
		date := u.Time.Local().Format(time.DateOnly)
		day := days[date]
		day.Add(u)
		days[date] = day
		if !u.Time.Before(month) {
			thisMonth.add(u)
		}
		if !u.Time.Before(midnight) {
			today.add(u)
		}
	})
	r := command.Say("**Today**%s\n\n**This month**%s\n\nThese are for all chats together.", today, thisMonth)
	if limit := f.DailyCap; limit != nil {
		r.Text += " The daily cap is " + human.Dollars(*limit) + "."
	}
	if assumed := today.total.Assumed; assumed > 0 {
		r.Text += " Towards the limits, today's unpriced work counts as " + human.Dollars(assumed) + "."
	}
	if len(days) == 0 || err != nil {
		return r, err
	}
	// The figures matter more than their picture, so they are sent even if that fails.
	if picture, err := plot.PNG(usageChart(days, midnight)); err == nil {
		if chart, err := c.SendFile(ctx, tools.File{Name: "usage.png", Data: picture}); err == nil {
			r.File = chart.File
		}
	}
	return r, nil
}

// usageChart shows each day's cost or, where no call had a price, its tokens.
func usageChart(days map[string]agent.Total, today time.Time) plot.Chart {
	cost, tokens := plot.Series{Name: "USD"}, plot.Series{Name: "Tokens"}
	var labels []string
	for ago := chartDays - 1; ago >= 0; ago-- {
		date := today.AddDate(0, 0, -ago)
		day, usd := days[date.Format(time.DateOnly)], 0.0
		if day.Cost != nil {
			usd = *day.Cost
		}
		labels = append(labels, date.Format("2 Jan"))
		cost.Values = append(cost.Values, usd)
		tokens.Values = append(tokens.Values, float64(day.Input+day.Output))
	}
	shown := cost
	if slices.Max(cost.Values) == 0 {
		shown = tokens
	}
	title := fmt.Sprintf("%s a day, last %d days", shown.Name, chartDays)
	return plot.Chart{Title: title, Kind: plot.Bar, Labels: labels, Series: []plot.Series{shown}}
}

// A ledger sums usage by model, with side calls apart.
type ledger struct {
	total agent.Total
	lines map[string]agent.Total
}

func (l *ledger) add(u agent.Usage) {
	name := markup.Code(u.Model)
	if u.Purpose != agent.ForAgent {
		name += " (" + string(u.Purpose) + ")"
	}
	if l.lines == nil {
		l.lines = map[string]agent.Total{}
	}
	line := l.lines[name]
	line.Add(u)
	l.lines[name] = line
	l.total.Add(u)
}

func (l ledger) String() string {
	if l.total.Calls == 0 {
		return ": nothing yet"
	}
	lines := []string{": " + markup.Escape(l.total.String())}
	for _, name := range slices.Sorted(maps.Keys(l.lines)) {
		line := l.lines[name]
		text := line.String()
		if line.Input+line.Output == 0 { // Searches and voice notes have no tokens.
			text = human.Plural(line.Calls, "call")
		}
		lines = append(lines, fmt.Sprintf("- %s: %s", name, markup.Escape(text)))
	}
	return strings.Join(lines, "\n")
}
