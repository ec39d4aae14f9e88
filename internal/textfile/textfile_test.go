package textfile

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                             "",
		"café\r\n":                     "café\r\n",
		"\xef\xbb\xbfcafé":             "café",
		"\xff\xfec\x00\xe9\x00":        "cé",
		"\xfe\xff\x00c\x00\xe9":        "cé",
		"caf\xe9 \x80":                 "café €",
		"\uFEFFéén caf\xc3":            "één caf\uFFFD",
		"\x1b[1mbold\x1b[0m\a\x1b[K\n": "\x1b[1mbold\x1b[0m\a\x1b[K\n",
	} {
		if got, err := Decode([]byte(data)); got != want || err != nil {
			t.Errorf("Decode(%q) = %q, %v; want %q", data, got, err, want)
		}
	}
	for _, data := range []string{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "\x00\x00\x00\x00", "\x01\x02\x03\x04"} {
		if got, err := Decode([]byte(data)); err == nil {
			t.Errorf("Decode(%q) = %q; want an error", data, got)
		}
	}
}

func TestLegacyEncodingRefusesWhatItLacks(t *testing.T) {
	_, enc, _ := DecodeAs([]byte("caf\xe9"), "windows-1252")
	if _, err := enc.Encode("Ł"); err == nil {
		t.Error("encoded a character that Windows-1252 lacks")
	}
}

func TestNamedEncodingsComeBackUnchanged(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"CP1251", "\xc4\xe0\r\n", "Да\r\n"},
		{"Shift_JIS", "\x93\xfa\x96\x7b", "日本"},
		{"ibm850", "caf\x82", "café"},
		{"utf-16", "h\x00\xe9\x00", "hé"},
		{"koi8-r", "\xfe\xff\x00\xe9", "é"},
		{"utf8", "é\xff", "é\xff"},
	} {
		text, enc, err := DecodeAs([]byte(c.data), c.name)
		back, _ := enc.Encode(text)
		if text != c.want || err != nil || enc.Assumed() || string(back) != c.data {
			t.Errorf("%s: got %q, %v, and back %q", c.name, text, err, back)
		}
	}
	if _, _, err := DecodeAs([]byte("a"), "klingon"); err == nil || !strings.Contains(err.Error(), "standard name") {
		t.Errorf("got %v", err)
	}
}

func TestAssumedEncodingIsToldAndDamagesNothing(t *testing.T) {
	text, enc, _ := Detect([]byte("This is the end of the line: \x81\x42"))
	if _, err := enc.Encode(text); !enc.Assumed() || enc.String() != "Windows-1252" || err == nil {
		t.Errorf("got %+v, %v", enc, err)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		"a", "\xff\xfea\x00", "\x00a\x00b", "\xe9\x81\x8d \x90", "\xef\xbb\xbf\xff", "éé\xff",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, enc, err := Detect(data)
		if err != nil {
			return
		}
		if back, err := enc.Encode(text); err == nil && !bytes.Equal(back, data) {
			t.Errorf("%q came back as %q, %v", data, back, err)
		}
		if text, _ := Decode(data); !utf8.ValidString(text) {
			t.Errorf("Decode(%q) is not UTF-8", data)
		}
	})
}

type sample struct {
	URL  string   `json:"url"`
	Args []string `json:"args"`
}

func TestParseJSONAllowsCommentsAndTrailingCommas(t *testing.T) {
	var got sample
	text := []byte("\uFEFF{ // mine\r\n\"url\": \"http://x/*y*/\\\",]\", /* two\nlines */ \"args\": [\"a\",],}")
	err := ParseJSON(text, &got)
	if err != nil || got.URL != `http://x/*y*/",]` || len(got.Args) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestParseJSONNamesLineAndMend(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"url\": \"SECRET\"\n\"args\": []}": "line 3: a comma",
		"{\n\"url\": \"C:\\SECRET\"}":           "line 2: a backslash",
		"/*\n*/{\n“url”: 1}":                    "line 3: use straight",
		"{\n\"url\": \"SECRET\n}":               "line 2: a string is not closed",
		"{\n\"args\": \"SECRET\"}":              `line 2: "args" has a JSON string where a list`,
		"{\n\"url\": SECRET}":                   "line 2: this is no JSON value",
		"{\"args\": [":                          "ends early",
		"```json\n{}\n```":                      "line 1: remove",
		"{\"args\": [\n/* 1 */,]}":              "line 2: nothing stands before this comma",
		"[]":                                    "the whole file",
		" \n":                                   "empty",
	} {
		err := ParseJSON([]byte(text), new(sample))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v; want %q", text, err, want)
		}
	}
}

func FuzzParseJSON(f *testing.F) {
	f.Add([]byte(`{"url": "a\"", /**/ "args": [1,],} //`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := ParseJSON(data, new(sample)); err != nil && err.Error() == "" {
			t.Error("an error without words")
		}
	})
}
