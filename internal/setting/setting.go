// Package setting lets a feature or a platform declare its settings beside the code that uses them:
//
//	func (c *Config) Settings() []setting.Setting {
//		return []setting.Setting{
//			setting.Of("WEATHER_API_KEY", &c.Key, setting.Key()),
//			setting.Of("SAYSO_WEATHER_DAYS", &c.Days, setting.Count()).Or("3"),
//			setting.File("SAYSO_PLACES", &c.Places, "places.json", "the places file").Own(),
//		}
//	}
//
// Package cmd/sayso/settings fills in the fields, and reports what is wrong with the values.
package setting

import (
	"fmt"

	"github.com/caarlos0/env/v11"
)

// A Setting ties a variable to the field that receives its value.
type Setting struct {
	Name string
	// Default is written as a user would write it. Without one, the field is left at its zero value.
	Default string
	// Takes completes the sentence "NAME takes …".
	Takes   string
	Secrecy Secrecy
	// Needed is the variable that must be set whenever this one is, and Why says what that variable is.
	Needed, Why string
	// Place is nil unless the setting names a file or a folder.
	Place *Place

	text  *string // the field, if that is a string
	clean Cleaner
	store func(cleaned string) bool
}

// Secrecy says how much of a value must be kept from logs, chats and prompts.
type Secrecy int

// The degrees of secrecy.
const (
	Public Secrecy = iota
	// PasswordInURL hides the password that a URL may hold, and nothing else of it.
	PasswordInURL
	// Hidden hides the whole value.
	Hidden
	// BotToken hides the whole value, which may not be lent to the agent either. It switches a platform on.
	BotToken
)

// Of declares a variable that is read into field.
func Of[T any](name string, field *T, kind Kind[T]) Setting {
	type parsed struct {
		Value T `env:"VALUE"`
	}
	text, _ := any(field).(*string)
	return Setting{
		Name: name, Takes: kind.Takes, Secrecy: kind.Secrecy, text: text, clean: kind.Clean,
		store: func(cleaned string) bool {
			got, err := env.ParseAsWithOptions[parsed](env.Options{Environment: map[string]string{"VALUE": cleaned}})
			if err != nil || cleaned != "" && kind.InRange != nil && !kind.InRange(got.Value) {
				return false
			}
			*field = got.Value
			return true
		},
	}
}

// Or gives the setting a default.
func (s Setting) Or(value string) Setting {
	s.Default = value
	return s
}

// Secret hides the whole value, whatever its kind.
func (s Setting) Secret() Setting {
	s.Secrecy = max(s.Secrecy, Hidden)
	return s
}

// Needs makes it a fault to set this variable without the named one, which why describes.
func (s Setting) Needs(name, why string) Setting {
	s.Needed, s.Why = name, why
	return s
}

// Read fills the field from a value as the user wrote it. An empty or a wrong value gives the default.
// The error never quotes the value, since that may be a secret in the wrong place.
func (s Setting) Read(value string) error {
	if !s.store(s.Default) {
		return fmt.Errorf("the default of %s is not %s", s.Name, s.Takes)
	}
	if value == "" {
		return nil
	}
	if cleaned, ok := s.clean(value); !ok || !s.store(cleaned) {
		return fmt.Errorf("%s takes %s", s.Name, s.Takes)
	}
	return nil
}

// Clean returns a value as Read would understand it, and reports whether it has the form of the setting's kind.
func (s Setting) Clean(value string) (cleaned string, ok bool) { return s.clean(value) }

// Text returns what the field now holds, or "" if the field is not a string.
func (s Setting) Text() string {
	if s.text == nil {
		return ""
	}
	return *s.text
}
