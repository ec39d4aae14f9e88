package plot

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
)

func chart(kind Kind, values ...float64) Chart {
	labels := slices.Repeat([]string{"Łódź and more"}, len(values))
	return Chart{Title: "Café и чай", Kind: kind, Labels: labels, Series: []Series{{Values: values}}}
}

func TestChartsShowTheirSeries(t *testing.T) {
	for name, c := range map[string]Chart{
		"bars": chart(Bar, 3, -1), "sideways": chart(Bar, 1e-6, 2e-6, 0, 0, 0, 0),
		"many bars": chart(Bar, slices.Repeat([]float64{1e15}, maxLabels)...),
		"one point": chart(Line, 5), "level line": chart(Line, 0, 0),
		"whole pie": chart(Pie, 1, 0), "many slices": chart(Pie, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
	} {
		data, err := PNG(c)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		picture, _ := png.Decode(bytes.NewReader(data))
		blue := 0
		for y := 0; y < picture.Bounds().Dy(); y += 2 {
			for x := 0; x < width; x += 4 {
				if r, _, b, _ := picture.At(x, y).RGBA(); b > r+0x6000 {
					blue++
				}
			}
		}
		if blue < 5 {
			t.Errorf("%s has nothing in the first series' colour", name)
		}
	}
}

func TestCheck(t *testing.T) {
	short := chart(Bar, 1, 2)
	short.Labels = short.Labels[:1]
	for want, c := range map[string]Chart{
		"bar, line or pie":      chart("radar", 1),
		"1 to 400 labels":       chart(Bar),
		"2 values for 1 labels": short,
		"no negative":           chart(Pie, 1, -1),
		"not all zero":          chart(Pie, 0),
		"larger unit":           chart(Line, math.Inf(1)),
	} {
		if _, err := PNG(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestFigure(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 1000: "1,000", -312.5: "-312.5", 0.00123: "0.00123", 123456: "123,456", 2_500_000: "2.5M",
	} {
		if got := figure(value); got != want {
			t.Errorf("%v is %q; want %q", value, got, want)
		}
	}
}
