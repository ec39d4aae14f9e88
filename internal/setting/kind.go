package setting

import (
	"math"
	"os"
	"slices"
	"strings"
	"time"
)

// A Kind says what a variable takes. The value is parsed by caarlos0/env, after Clean and before InRange.
type Kind[T any] struct {
	// Takes completes the sentence "NAME takes …".
	Takes string
	Clean Cleaner
	// InRange, if not nil, judges the parsed value.
	InRange func(T) bool
	Secrecy Secrecy
}

// Text is any text.
func Text() Kind[string] { return Kind[string]{Takes: "any text", Clean: AsWritten} }

// Switch is on or off.
func Switch() Kind[bool] {
	return Kind[bool]{Takes: "true or false (also on or off, yes or no)", Clean: truth}
}

// Count is a whole number from 1 to a million.
func Count() Kind[int] {
	inRange := func(n int) bool { return n >= 1 && n <= 1e6 }
	return Kind[int]{Takes: "a whole number from 1 to 1000000", Clean: AsWritten, InRange: inRange}
}

// Dollars is an amount of money, which may be zero.
func Dollars() Kind[float64] {
	inRange := func(usd float64) bool { return usd >= 0 && !math.IsInf(usd, 0) }
	return Kind[float64]{Takes: "dollars, with a point for cents, such as 5 or 2.50", Clean: dollars, InRange: inRange}
}

// Duration is a length of time, which may be given in days.
func Duration() Kind[time.Duration] {
	return Kind[time.Duration]{
		Takes:   "a time with its unit, such as 90s, 30m, 24h or 7d",
		Clean:   daysAsHours,
		InRange: func(d time.Duration) bool { return d > 0 },
	}
}

// Optional is a kind whose field stays nil while the variable is not set.
func Optional[T any](kind Kind[T]) Kind[*T] {
	inRange := func(v *T) bool { return kind.InRange == nil || kind.InRange(*v) }
	return Kind[*T]{Takes: kind.Takes, Clean: kind.Clean, InRange: inRange, Secrecy: kind.Secrecy}
}

// OneOf is one of some keywords, which may be written in any case and with _ for -.
func OneOf[T ~string](values ...T) Kind[T] {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = string(v)
	}
	inRange := func(v T) bool { return slices.Contains(values, v) }
	return Kind[T]{Takes: "one of " + strings.Join(names, ", "), Clean: Keyword, InRange: inRange}
}

// URL is a web address. A password in it is a secret.
func URL() Kind[string] {
	return Kind[string]{Takes: "a URL that starts with https:// or http://", Clean: webURL, Secrecy: PasswordInURL}
}

// BaseURL is a URL to which paths are added, so it is stored with no slash at its end.
func BaseURL() Kind[string] {
	kind := URL()
	kind.Clean = func(v string) (string, bool) { return webURL(strings.TrimRight(v, "/")) }
	return kind
}

// Key is the key to a service, which is a secret.
func Key() Kind[string] {
	return Kind[string]{Takes: "the key alone, with no spaces", Clean: Unbroken, Secrecy: Hidden}
}

// Token is the token with which a platform knows the bot.
func Token(takes string, clean Cleaner) Kind[string] {
	return Kind[string]{Takes: takes, Clean: clean, Secrecy: BotToken}
}

// Model is the name of a model with its provider.
func Model() Kind[string] {
	return Kind[string]{Takes: "provider/model, such as openai/gpt-5-mini", Clean: modelName}
}

// Models is a list of models' names.
func Models() Kind[[]string] { return Words("provider/model names separated by commas", modelName) }

// IDs is a list of the numbers by which a platform knows people or places.
func IDs() Kind[[]string] {
	return Words("numeric ids separated by commas, such as 12345,67890 (not @names)", id)
}

// Hosts is a list of host names or addresses, which is stored in lower case.
func Hosts() Kind[[]string] {
	return Words("host names or addresses separated by commas, with no https:// and no path", Host)
}

// Paths is a list of paths as they were written, separated by commas or as in PATH.
func Paths() Kind[[]string] {
	return Kind[[]string]{Takes: "paths separated by commas", Clean: list(","+string(os.PathListSeparator), AsWritten)}
}

// List is a list whose items may hold spaces, so only commas separate them. It may be written as a JSON array.
func List(takes string, item Cleaner) Kind[[]string] {
	return Kind[[]string]{Takes: takes, Clean: list(",", item)}
}

// Words is a List whose items hold no spaces, so spaces and semicolons separate them too.
func Words(takes string, item Cleaner) Kind[[]string] {
	return Kind[[]string]{Takes: takes, Clean: list(",; \t\n", item)}
}
