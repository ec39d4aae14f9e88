// Package plot draws charts that can be read on a phone.
package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/go-analyze/charts"
	"github.com/go-analyze/charts/chartdraw/drawing"
)

// A Kind is a kind of chart.
type Kind string

// The kinds.
const (
	Bar  Kind = "bar"
	Line Kind = "line"
	Pie  Kind = "pie"
)

const (
	maxLabels = 400
	maxSeries = 8
	maxValue  = 1e15
)

// A Chart has one value in each series for each label.
type Chart struct {
	Title  string
	Kind   Kind
	Labels []string
	Series []Series
}

// A Series is a named row of values.
type Series struct {
	Name   string    `json:"name,omitempty"`
	Values []float64 `json:"values"`
}

// Check says what keeps the chart from being drawn.
func (c Chart) Check() error {
	switch {
	case c.Kind != Bar && c.Kind != Line && c.Kind != Pie:
		return errors.New(`"kind" must be bar, line or pie`)
	case len(c.Labels) == 0 || len(c.Labels) > maxLabels:
		return fmt.Errorf("a chart takes 1 to %d labels", maxLabels)
	case len(c.Series) == 0 || len(c.Series) > maxSeries:
		return fmt.Errorf("a chart takes 1 to %d series", maxSeries)
	}
	for i, s := range c.Series {
		if len(s.Values) != len(c.Labels) {
			return fmt.Errorf("series %d has %d values for %d labels; give one for each",
				i+1, len(s.Values), len(c.Labels))
		}
		if slices.ContainsFunc(s.Values, func(v float64) bool { return math.IsNaN(v) || math.Abs(v) > maxValue }) {
			return fmt.Errorf("series %d has a value beyond %g; use a larger unit", i+1, maxValue)
		}
	}
	values := c.Series[0].Values
	if c.Kind == Pie && (len(c.Series) > 1 || slices.Min(values) < 0 || slices.Max(values) == 0) {
		return errors.New("a pie takes one series, with no negative value and not all zero; use a bar chart")
	}
	return nil
}

// Undrawable lists some of the chart's characters that no font has, such as Chinese or Arabic ones.
func (c Chart) Undrawable() string {
	texts := append([]string{c.Title}, c.Labels...)
	for _, s := range c.Series {
		texts = append(texts, s.Name)
	}
	var missing []rune
	for _, r := range strings.Join(texts, "") {
		inFont := func(family string) bool { return charts.GetFont(family).Index(r) != 0 }
		if unicode.IsLetter(r) && len(missing) < 10 &&
			!slices.ContainsFunc(drawing.FallbackFonts, inFont) && !slices.Contains(missing, r) {
			missing = append(missing, r)
		}
	}
	return string(missing)
}

// PNG draws the chart.
func PNG(c Chart) ([]byte, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	c.Labels = slices.Clone(c.Labels)
	for i, label := range c.Labels {
		c.Labels[i] = shorten(label, 24)
	}
	var p *charts.Painter
	var err error
	switch c.Kind {
	case Bar:
		p, err = c.bars()
	case Line:
		p, err = c.lines()
	default:
		p, err = c.pie()
	}
	if err != nil {
		return nil, fmt.Errorf("the chart cannot be drawn: %w", err)
	}
	return p.Bytes()
}

// figure writes a value briefly, with at least three digits that count.
func figure(v float64) string {
	size, unit := math.Abs(v), ""
	if size > 0 && size < 1 {
		return fmt.Sprintf("%.3g", v)
	}
	for _, next := range []string{"k", "M", "B", "T"} {
		if size >= 1e6 && math.Abs(v) >= 1000 {
			v, unit = v/1000, next
		}
	}
	return strings.TrimSuffix(strings.TrimRight(charts.FormatValueHumanize(cmp.Or(v, 0), 2, true), "0"), ".") + unit
}
