package markup_test

import (
	"testing"

	"github.com/sayso/sayso/bridge/markup"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"echo hi \u030a# ; touch x":              "echo hi ⟨U+030A⟩# ; touch x",
		"echo hi\u00a0# ; touch x":               "echo hi⟨U+00A0⟩# ; touch x",
		"echo hi \u0301# ; touch x":              "echo hi ⟨U+0301⟩# ; touch x",
		"echo ⟨U+030A⟩":                          "echo ⟨U+27E8⟩U+030A⟩",
		"-\told\n+\t\tnew":                       "-⇥   old\n+⇥   ⇥   new",
		"echo \\ \nrm x\n":                       "echo \\␣\nrm x↵",
		"\x1b\r\u202e\u200b\u3164\U000e0041\xff": "⟨U+001B⟩⟨U+000D⟩⟨U+202E⟩⟨U+200B⟩⟨U+3164⟩⟨U+E0041⟩⟨0xFF⟩",
		"é ❤️ हिन्दी ภาษาที่ 漢字 x\ufe0f": "é ❤️ हिन्दी ภาษาที่ 漢字 x⟨U+FE0F⟩",
	} {
		same(t, markup.Visible(text), want)
	}
}

func TestPrintableLeavesLayoutAlone(t *testing.T) {
	same(t, markup.Printable("\ta\u00a0⟨b⟩ \n\x1b\xff\u202e ❤️\n"), "\ta\u00a0⟨b⟩ \n⟨U+001B⟩⟨0xFF⟩⟨U+202E⟩ ❤️\n")
}
