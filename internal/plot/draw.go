package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-analyze/charts"
	"golang.org/x/text/unicode/norm"

	"github.com/sayso/sayso/internal/clip"
)

// A phone shows the picture at about a third of this width, so the letters are large.
const (
	width     = 1080
	height    = 860
	margin    = 36
	textSize  = 22
	titleSize = 30
	rowHeight = 50 // of a title's or a legend's line
	maxSlices = 8
)

// theme has colours that stay apart for people who confuse red and green.
func theme() charts.ColorPalette {
	var colors []charts.Color
	for hex := range strings.FieldsSeq("#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #F0E442 #777777") {
		colors = append(colors, charts.ColorFromHex(hex))
	}
	return charts.GetTheme(charts.ThemeLight).WithSeriesColors(colors)
}

func font(size float64) charts.FontStyle {
	return charts.FontStyle{
		Font: charts.GetFont(charts.FontFamilyNotoSans), FontSize: size, FontColor: charts.ColorRGB(34, 34, 34),
	}
}

// shorten joins accents to their letters, which the font cannot do, and shortens text to n characters.
func shorten(text string, n int) string { return clip.Line(norm.NFC.String(text), n) }

// canvas draws the title and the legend, and returns the whole picture and the room left for a plot of that height.
// The library's own title does not wrap, and its legend can overlap the plot.
func canvas(title string, legend []string, plotHeight int) (whole, plot *charts.Painter) {
	ruler := charts.NewPainter(charts.PainterOptions{Width: 1, Height: 1})
	wordWidth := func(word string) int { return ruler.MeasureText(word, 0, font(titleSize)).Width() + 12 }
	titles := flow(strings.Fields(shorten(title, 100)), wordWidth)
	const swatch = 26
	entryWidth := func(name string) int { return ruler.MeasureText(name, 0, font(textSize)).Width() + 3*swatch }
	entries := flow(legend, entryWidth)

	top := margin + rowHeight*(len(titles)+len(entries))
	whole = charts.NewPainter(charts.PainterOptions{Width: width, Height: top + plotHeight, Theme: theme()})
	whole.FilledRect(0, 0, width, top+plotHeight, charts.ColorWhite, charts.ColorWhite, 0)
	y, i := margin-12, 0
	for _, words := range titles {
		y += rowHeight
		whole.Text(strings.Join(words, " "), margin, y, 0, font(titleSize))
	}
	for _, names := range entries {
		y += rowHeight
		x := margin
		for _, name := range names {
			color := theme().GetSeriesColor(i)
			whole.FilledRect(x, y-swatch, x+swatch, y, color, color, 0)
			whole.Text(name, x+swatch+10, y-2, 0, font(textSize))
			x, i = x+entryWidth(name), i+1
		}
	}
	return whole, whole.Child(charts.PainterBoxOption(charts.NewBox(0, top, width, top+plotHeight)))
}

// flow breaks items into lines that fit the picture.
func flow(items []string, itemWidth func(string) int) (lines [][]string) {
	room := 0
	for _, item := range items {
		if itemWidth(item) > room {
			lines, room = append(lines, nil), width-2*margin
		}
		lines[len(lines)-1], room = append(lines[len(lines)-1], item), room-itemWidth(item)
	}
	return lines
}

func (c Chart) legend() (names []string) {
	if len(c.Series) == 1 && c.Series[0].Name == "" {
		return nil
	}
	for i, s := range c.Series {
		names = append(names, cmp.Or(shorten(s.Name, 40), fmt.Sprint("Series ", i+1)))
	}
	return names
}

func (c Chart) values() (rows [][]float64) {
	for _, s := range c.Series {
		rows = append(rows, slices.Clone(s.Values))
	}
	return rows
}

// valueAxis covers the values in round steps, with room for a figure past the largest.
func (c Chart) valueAxis() charts.ValueAxisOption {
	const steps = 6
	all := slices.Concat(c.values()...)
	low, high := slices.Min(all), slices.Max(all)
	if c.Kind == Bar || low == high { // the length of a bar means something only from zero
		low, high = min(low, 0), max(high, 0)
	}
	span := max(cmp.Or(high-low, 1), 1e-9)
	step := math.Pow(10, math.Floor(math.Log10(span/steps)))
	for _, factor := range []float64{2, 2.5, 2} {
		if span/step > steps {
			step *= factor
		}
	}
	low, high = math.Floor(low/step)*step, math.Ceil((high+span/12)/step)*step
	return charts.ValueAxisOption{Min: &low, Max: &high, LabelCount: int(math.Round((high-low)/step)) + 1,
		LabelFontStyle: font(textSize),
		ValueFormatter: func(v float64) string { return figure(math.Round(v/step) * step) }}
}

// labelsThatFit is how many labels can stand side by side.
func (c Chart) labelsThatFit() int {
	longest := 1
	for _, label := range c.Labels {
		longest = max(longest, utf8.RuneCountInString(label))
	}
	return max(2, (width-180)/(longest*17+24))
}

func (c Chart) labelAxis() charts.CategoryAxisOption {
	count := len(c.Labels)
	if fit := c.labelsThatFit(); count > fit { // the last of thinned labels is moved inwards, and needs room for that
		count = max(2, fit*2/3)
	}
	return charts.CategoryAxisOption{Labels: c.Labels, LabelFontStyle: font(textSize), LabelCount: count}
}

func (c Chart) bars() (*charts.Painter, error) {
	bars, plotHeight := len(c.Labels)*len(c.Series), height
	// Names that do not fit side by side go one below the other. Many labels are taken for a run of dates, and thinned.
	sideways := len(c.Labels) > c.labelsThatFit() && len(c.Labels) <= 25 && bars <= 60
	values := c.values()
	o := charts.BarChartOption{Theme: theme(), Padding: charts.NewBoxEqual(margin), Horizontal: sideways,
		CategoryAxis: c.labelAxis(), ValueAxis: []charts.ValueAxisOption{c.valueAxis()}}
	if sideways { // the library draws the first one lowest
		slices.Reverse(c.Labels)
		for _, row := range values {
			slices.Reverse(row)
		}
		plotHeight, o.CategoryAxis.LabelCount = max(height/2, 100+len(c.Labels)*(22+34*len(c.Series))), len(c.Labels)
		// Each bar has its figure, for which the axis makes way.
		axis := &o.ValueAxis[0]
		room := (*axis.Max - *axis.Min) / 5
		axis.Show, axis.Max = new(false), new(*axis.Max+room)
		if *axis.Min < 0 {
			axis.Min = new(*axis.Min - room)
		}
	}
	label := charts.SeriesLabel{Show: new(sideways || bars <= 8), FontStyle: font(textSize - 2), ValueFormatter: figure}
	o.SeriesList = charts.NewSeriesListBar(values, charts.BarSeriesOption{Label: label})
	whole, plot := canvas(c.Title, c.legend(), plotHeight)
	return whole, plot.BarChart(o)
}

func (c Chart) lines() (*charts.Painter, error) {
	o := charts.LineChartOption{Theme: theme(), Padding: charts.NewBoxEqual(margin),
		SeriesList: charts.NewSeriesListLine(c.values()),
		XAxis:      c.labelAxis(), YAxis: []charts.YAxisOption{c.valueAxis()},
		LineStrokeWidth: 5, Symbol: charts.Symbol{Shape: charts.SymbolDot, Size: 7}}
	if len(c.Labels) > 40 {
		o.LineStrokeWidth, o.Symbol.Shape = 3, charts.SymbolNone
	}
	whole, plot := canvas(c.Title, c.legend(), height)
	return whole, plot.LineChart(o)
}

// pie draws the largest slices first, and joins the smallest, for which there are no more colours.
func (c Chart) pie() (*charts.Painter, error) {
	type slice struct {
		label string
		value float64
	}
	var (
		all   []slice
		total float64
	)
	for i, value := range c.Series[0].Values {
		all, total = append(all, slice{c.Labels[i], value}), total+value
	}
	slices.SortStableFunc(all, func(a, b slice) int { return cmp.Compare(b.value, a.value) })
	if len(all) > maxSlices {
		rest := slice{label: fmt.Sprintf("%d others", len(all)-maxSlices+1)}
		for _, s := range all[maxSlices-1:] {
			rest.value += s.value
		}
		all = append(all[:maxSlices-1], rest)
	}
	var (
		legend []string
		values []float64
	)
	for _, s := range all {
		legend = append(legend, fmt.Sprintf("%s: %s (%.0f%%)", s.label, figure(s.value), 100*s.value/total))
		values = append(values, s.value)
	}
	whole, plot := canvas(c.Title, legend, height)
	unlabelled := charts.PieSeriesOption{Label: charts.SeriesLabel{Show: new(false)}}
	return whole, plot.PieChart(charts.PieChartOption{Theme: theme(), Padding: charts.NewBoxEqual(margin),
		Radius: "48%", SegmentGap: 3, SeriesList: charts.NewSeriesListPie(values, unlabelled)})
}
