package textfile

import (
	"strings"
	"testing"
)

func TestParseJSONTakesWhatHujsonAloneWouldRefuse(t *testing.T) {
	for text, want := range map[string]string{
		`{"url": "a"} // no line end`:             "a",
		"{ // old Mac\r\"url\": \"a\"}":           "a",
		"{ // x\u2028y\n\"url\": \"a\u2028b\"}":   "a\u2028b",
		"{\"url\": \"a\",\n\"args\": [/* 1, */]}": "a",
	} {
		var got sample
		if err := ParseJSON([]byte(text), &got); err != nil || got.URL != want {
			t.Errorf("%q gave %q, %v", text, got.URL, err)
		}
	}
}

func TestUnknownKeysAreNamed(t *testing.T) {
	type entry struct {
		Size *struct {
			Width int `json:"width,omitempty"`
		} `json:"size"`
	}
	for text, want := range map[string]string{
		`{"Entries": {"a": {"size": {"width": 1}}, "b": {"size": null}}, /* fine */}`: "",
		`{"entrys": {}}`: `line 1: unknown key "entrys"`,
		"// \"widht\": 2\n{\"entries\": {\"a\": {\"size\": {\n\"widht\": 1}}}}": `line 3: unknown key "widht"`,
		"{\"entries\": {\"a\": {\"size\": null}},\n\"size\": 1}": `line 1: here or further down ` +
			`is the unknown key "size"`,
		"{\n\"entries\": []}": "line 2",
	} {
		var file struct {
			Entries map[string]entry `json:"entries"`
		}
		err := ParseStrictJSON([]byte(text), &file)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
