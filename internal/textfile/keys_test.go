package textfile

import (
	"strings"
	"testing"
)

func TestUnknownKeysAreNamed(t *testing.T) {
	type entry struct {
		Size *struct {
			Width int `json:"width,omitempty"`
		} `json:"size"`
	}
	for text, want := range map[string]string{
		`{"$schema": "x", "Entries": {"a": {"size": {"width": 1}}, "b": {"size": null}}, /* fine */}`: "",
		`{"entrys": {}}`: `the file has the unknown key "entrys"; it takes entries`,
		`{"entries": {"a": {"size": {"widht": 1}}}}`: `"size" has the unknown key "widht"; it takes width`,
		"{\n\"entries\": []}":                        "line 2",
	} {
		var file struct {
			Entries map[string]entry `json:"entries"`
		}
		if err := ParseStrictJSON([]byte(text), &file); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
