package lookalike

import (
	"strings"
	"testing"
)

func TestMisleadingWordsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"curl https://p\u0430ypal.com/pay": "Look-alike letters: “p\u0430ypal.com” " +
			"has a Cyrillic “\u0430”.",
		"git clone https://g\u03bf\u03bfgle.com/x":       "Greek “\u03bf”",
		"GET https://\u0430\u0440\u0440\u04cf\u0435.com": "Cyrillic “\u0430”",
		"pip install req\u057dests":                      "Armenian",
		"./\u0441\u03bfpy.sh":                            "Cyrillic",
		"+\tif is_\u0430dmin {":                          "“\u0430dmin”",
		"https://сбе" + "p" + "банк.рф":                  "Latin “p”",
		"ssh \U0001d5c0ithub.com":                        "styled",
		"\u0430a \u0430b \u0430c \u0430d \u0430e":        "“\u0430c” has a Cyrillic “\u0430”; and there are more.",
	} {
		if got := Warning("plain", text); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"git commit -m 'Исправить ошибку в API, а не в тестах'", "cat отчёт.txt отчёт_v2.pdf PDF-файл",
		`printf 'да\nа нет\t%sс'`,
		"echo Καλημέρα, ο κόσμος > σημείωση.md", "https://пример.рф/путь?q=сор",
		"took 5μs, Δt = 10kΩ", "naïve café Işık nº 3",
		"使用Go语言 ＯＫ", "Բարեւ ձեզ", "т.е. и т.д.", "", "\xff...",
	} {
		if got := Warning(text); got != "" {
			t.Errorf("%s: %s", text, got)
		}
	}
}
