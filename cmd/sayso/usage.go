package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/human"
)

// A runRecord is one run in the output of sayso usage --json.
type runRecord struct {
	Run   string        `json:"run"`
	Chat  string        `json:"chat"`
	Total agent.Total   `json:"total"`
	Calls []agent.Usage `json:"calls"`

	*journal.Receipt                   // nil while the run goes on
	SubAgents        []journal.Receipt `json:"sub_agents,omitempty"`
	Classifier       agent.Total       `json:"classifier,omitzero"`
}

type usageCommand struct {
	JSON bool `help:"Print each run with its model calls, as JSON"`
	Days uint `default:"31" placeholder:"N" help:"Go back N days, rather than ${default}"`
}

func (usageCommand) Help() string {
	return `Shows the tokens and cost of the model calls, by model and purpose.`
}

func (c usageCommand) Run(p process) error {
	db, err := p.openRecords()
	if err != nil {
		return err
	}
	defer db.Close()
	since := time.Now().AddDate(0, 0, -int(min(c.Days, 1e5)))
	if c.JSON {
		return p.printRuns(db, since)
	}
	return p.printTotals(db, since, c.Days)
}

// openRecords opens the database. Where there is none, it gives an empty one and leaves the disk alone.
func (p process) openRecords() (*store.Store, error) {
	s, err := p.settings()
	if err != nil {
		return nil, usageError{err}
	}
	if s.ReadOnlyFS || !hasDatabase(s.DataDir) {
		return store.OpenVolatile()
	}
	return store.Open(s.DataDir)
}

func (p process) printRuns(db *store.Store, since time.Time) error {
	runs, byID := []*runRecord{}, map[string]*runRecord{}
	err := db.Usage(since, func(u agent.Usage) {
		r := byID[u.Run]
		if r == nil {
			r = &runRecord{Run: u.Run, Chat: u.Chat}
			byID[u.Run], runs = r, append(runs, r)
		}
		r.Calls = append(r.Calls, u)
		r.Total.Add(u)
		if u.Purpose == agent.ForClassifier {
			r.Classifier.Add(u)
		}
	})
	if err != nil {
		return err
	}
	receipts, err := db.Receipts(since)
	if err != nil {
		return err
	}
	for _, receipt := range receipts {
		switch r := byID[receipt.Run]; {
		case r == nil:
		case receipt.SubAgent == "":
			r.Receipt = &receipt
		default:
			r.SubAgents = append(r.SubAgents, receipt)
		}
	}
	return json.NewEncoder(p.stdout).Encode(runs)
}

func (p process) printTotals(db *store.Store, since time.Time, days uint) error {
	totals := map[string]agent.Total{}
	err := db.Usage(since, func(u agent.Usage) {
		line := u.Model + "\t" + string(u.Purpose)
		total := totals[line]
		total.Add(u)
		totals[line] = total
	})
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(p.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "The last %d days\n\nMODEL\tPURPOSE\tCALLS\tINPUT\tCACHED\tOUTPUT\tCOST\n", days)
	for _, line := range slices.Sorted(maps.Keys(totals)) {
		t, cost := totals[line], "not known"
		if t.Cost != nil {
			cost = human.Dollars(*t.Cost)
		}
		if t.Assumed > 0 {
			cost += " (" + human.Dollars(t.Assumed) + " assumed)"
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s\n", line, t.Calls, human.Count(t.Input), human.Count(t.CacheRead),
			human.Count(t.Output), cost)
	}
	return table.Flush()
}
