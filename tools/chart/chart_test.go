package chart

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/tools"
)

func call(t *testing.T, env tools.Env, title string) (tools.Result, error) {
	t.Helper()
	arguments := `{"title":"` + title + `","kind":"Bar","labels":["é"],"series":[{"name":"Май","values":[1.5]}]}`
	p, err := Tool().Propose(t.Context(), env, []byte(arguments))
	if err != nil {
		t.Fatal(err)
	}
	return p.Execute(t.Context(), approval.Reach{})
}

func TestChartIsSentAndSavedBesideOlderOnes(t *testing.T) {
	env := tools.Env{Workspace: t.TempDir(), Folder: "site"}
	for _, name := range []string{"charts/café-2026.png", "charts/café-2026-2.png"} {
		result, err := call(t, env, "../Café, 2026")
		if err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(filepath.Join(env.Workspace, name))
		if !strings.Contains(result.Text, "saved as ../"+name) || !bytes.HasPrefix(saved, []byte("\x89PNG")) ||
			!bytes.Equal(saved, result.File.Data) {
			t.Errorf("%s has %d bytes; the model is told %q", name, len(saved), result.Text)
		}
	}
}

func TestChartIsSentWithoutAWorkspace(t *testing.T) {
	result, err := call(t, tools.Env{}, "")
	if err != nil || result.File.Name != "chart.png" || !strings.Contains(result.Text, "not saved") {
		t.Errorf("got %q, %v", result.Text, err)
	}
}

func TestLettersThatTheFontLacksAreRefused(t *testing.T) {
	if _, err := call(t, tools.Env{}, "支出"); err == nil || !strings.Contains(err.Error(), `lacks "支出"`) {
		t.Errorf("got %v", err)
	}
}

func TestChartIsNotSavedPastAMembersLimit(t *testing.T) {
	env := tools.Env{Workspace: t.TempDir(), Member: true}
	film := filepath.Join(env.Workspace, "film.mp4")
	if err := errors.Join(os.WriteFile(film, nil, 0o600), os.Truncate(film, room.MemberLimit)); err != nil {
		t.Fatal(err)
	}
	result, err := call(t, env, "")
	_, missing := os.Stat(filepath.Join(env.Workspace, folder))
	if missing == nil || !strings.Contains(result.Text, "film.mp4") {
		t.Errorf("got %q, %v", result.Text, err)
	}
}
