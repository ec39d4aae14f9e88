package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/setting"
)

func TestAFeaturesSettingsCountLikeTheOthers(t *testing.T) {
	var (
		pin, places, recipes string
		days                 int
	)
	further := []setting.Setting{
		setting.Of("WEATHER_PIN", &pin, setting.Text()).Secret(),
		setting.Of("SAYSO_WEATHER_DAYS", &days, setting.Count()).Or("3"),
		setting.File("SAYSO_PLACES", &places, "places.json", "the places file").Own().NamesVariables(),
		setting.Folder("SAYSO_RECIPES", &recipes, "recipes", "the recipes folder").Instructions(),
	}
	home := t.TempDir()
	load := func(dotEnv string, environ ...string) (Settings, error) {
		return Load(append(environ, "HOME="+home), dotEnv, further...)
	}

	s := must(load("", "WEATHER_PIN=HUSH1234"))
	if days != 3 || places != filepath.Join(s.DataDir, "places.json") || !slices.Contains(s.Secrets(), "HUSH1234") {
		t.Errorf("got %d, %q and the secrets %q", days, places, s.Secrets())
	}
	if own := s.OwnPaths(); !slices.Contains(own, places) || slices.Contains(own, recipes) {
		t.Errorf("Sayso's own are %q", own)
	}

	if err := os.MkdirAll(filepath.Join(home, "kitchen", "recipes"), 0o700); err != nil {
		t.Fatal(err)
	}
	for environ, want := range map[string]string{
		"SAYSO_WEATHER_DAYS=0": "SAYSO_WEATHER_DAYS takes a whole number",
		"SAYSO_WEATHER_DAYZ=1": "did you mean SAYSO_WEATHER_DAYS?",
		"SAYSO_PLACES=~/none":  "does not exist",
		"SAYSO_RECIPES=~/kitchen/recipes SAYSO_WORKSPACE=~/kitchen": "contains the recipes folder",
	} {
		if _, err := load("", strings.Fields(environ)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", environ, err, want)
		}
	}

	refers := "SAYSO_PLACES=" + dotEnvFile(t, `{"home": "${TOWN}"}`)
	for _, text := range []string{"WEATHER_PIN=HUSH1234", "TOWN=Rome"} {
		if s, _ := load(dotEnvFile(t, text), refers); s.Untrusted == nil {
			t.Errorf("a .env with %s needs no trust", text)
		}
	}
	lines, _ := must(ReadLocal(nil, dotEnvFile(t, "WEATHER_PIN=HUSH1234\nSAYSO_WEATHER_DAYS=5"))).Lines(further...)
	if !slices.Equal(lines, []string{"SAYSO_WEATHER_DAYS=5", "WEATHER_PIN=" + hidden}) {
		t.Errorf("sayso trust shows %q", lines)
	}
}
