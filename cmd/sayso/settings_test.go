package main

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/sayso/sayso/cmd/sayso/settings"
)

func TestDocsListEverySettingWithItsDefault(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	defaults := map[string]string{}
	for _, d := range settings.Declared(newPlugins().declared()...) {
		if _, twice := defaults[d.Name]; twice {
			t.Errorf("%s is declared twice", d.Name)
		}
		defaults[d.Name] = d.Default
	}
	documented, example := map[string]string{}, map[string]string{}
	for line := range strings.Lines(read("../../docs/configuration.md")) {
		if cells := strings.Split(line, " | "); strings.HasPrefix(line, "| `") {
			if !strings.HasPrefix(cells[1], "`") {
				cells[1] = "" // described in words
			}
			documented[strings.Trim(cells[0], "|` ")] = strings.Trim(cells[1], "`")
		}
	}
	for line := range strings.Lines(read("../../.env.example")) {
		if name, value, ok := strings.Cut(strings.Trim(line, "#\r\n"), "="); ok && name != "OPENAI_API_KEY" &&
			name != "ANTHROPIC_API_KEY" {
			example[name] = value
		}
	}
	for file, got := range map[string]map[string]string{"docs/configuration.md": documented, ".env.example": example} {
		if !maps.Equal(got, defaults) {
			t.Errorf("%s has\n%q\nwant\n%q", file, got, defaults)
		}
	}
}

func TestTheExampleFileLoads(t *testing.T) {
	const example = "../../.env.example"
	environ := []string{"HOME=" + t.TempDir()}
	file, err := settings.ReadLocal(environ, example)
	if err == nil {
		err = file.Trust()
	}
	if err == nil {
		_, err = settings.Load(environ, example, newPlugins().declared()...)
	}
	if err != nil {
		t.Error(err)
	}
}
