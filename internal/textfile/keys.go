package textfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// ParseStrictJSON is ParseJSON, and also refuses what CheckKeys refuses.
func ParseStrictJSON[T any](data []byte, into *T) error {
	if err := ParseJSON(data, into); err != nil {
		return err
	}
	var raw json.RawMessage
	if err := ParseJSON(data, &raw); err != nil {
		return err
	}
	return CheckKeys[T](raw, "the file")
}

// CheckKeys refuses a key for which T has no field, also in the objects inside
// it, because encoding/json drops a misspelt key without a word. The key
// "$schema", which editors add, is allowed. The error calls the object subject.
func CheckKeys[T any](object json.RawMessage, subject string) error {
	return checkKeys(object, reflect.TypeFor[T](), subject)
}

func checkKeys(raw json.RawMessage, t reflect.Type, subject string) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Map && t.Kind() != reflect.Struct {
		return nil
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(raw, &object); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		inner, known := typeUnder(t, key)
		switch {
		case inner != nil:
			if err := checkKeys(object[key], inner, fmt.Sprintf("%q", clip.Line(key, 80))); err != nil {
				return err
			}
		case key != "$schema":
			return fmt.Errorf("%s has the unknown key %q; it takes %s", subject, clip.Line(key, 40), strings.Join(known, ", "))
		}
	}
	return nil
}

// typeUnder returns the type of a key's value in a map or a struct, or else the keys that the struct has.
func typeUnder(t reflect.Type, key string) (inner reflect.Type, known []string) {
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if strings.EqualFold(name, key) {
			return field.Type, nil
		}
		known = append(known, name)
	}
	return nil, known
}
