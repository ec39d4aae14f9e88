package telegram

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

type specification struct {
	Methods, Types map[string]shape
}

type shape struct {
	Subtypes []string
	Fields   []shapeField
}

type shapeField struct {
	Name     string
	Types    []string
	Required bool
}

// botAPI is the published specification, or nil where it is not at hand.
var botAPI = sync.OnceValue(func() (s *specification) {
	if data, err := os.ReadFile("../../../shared/data/telegram-bot-api.json"); err == nil {
		if err := json.Unmarshal(data, &s); err != nil {
			panic(err)
		}
	}
	return s
})

func checkAgainstSpecification(t *testing.T, calls []telegramtest.Call) {
	t.Helper()
	for _, c := range calls {
		if botAPI() == nil || c.Method == "file" {
			continue
		}
		method, ok := botAPI().Methods[c.Method]
		values := map[string]any{}
		for name, text := range c.Params {
			var value any = text
			if f := method.field(name); f != nil && !slices.Contains(f.Types, "String") {
				_ = json.Unmarshal([]byte(text), &value)
			}
			values[name] = value
		}
		if c.Upload != nil {
			values[c.Upload.Field] = c.Upload
		}
		if err := method.check(values); !ok || err != nil {
			t.Errorf("%s is not as specified: %v", c.Method, err)
		}
	}
}

func (s shape) field(name string) *shapeField {
	if i := slices.IndexFunc(s.Fields, func(f shapeField) bool { return f.Name == name }); i >= 0 {
		return &s.Fields[i]
	}
	return nil
}

func (s shape) check(values map[string]any) error {
	for _, f := range s.Fields {
		if f.Required && values[f.Name] == nil {
			return fmt.Errorf("%s is missing", f.Name)
		}
	}
	for name, value := range values {
		if f := s.field(name); f == nil ||
			!slices.ContainsFunc(f.Types, func(kind string) bool { return isA(kind, value) }) {
			return fmt.Errorf("%s cannot be %v", name, value)
		}
	}
	return nil
}

func isA(kind string, value any) bool {
	switch v := value.(type) {
	case string:
		return kind == "String"
	case bool:
		return kind == "Boolean"
	case float64:
		return kind == "Integer" && v == math.Trunc(v)
	case *telegramtest.Upload:
		return kind == "InputFile"
	case []any:
		element, ok := strings.CutPrefix(kind, "Array of ")
		return ok && !slices.ContainsFunc(v, func(e any) bool { return !isA(element, e) })
	case map[string]any:
		s, ok := botAPI().Types[kind]
		return ok && s.check(v) == nil
	}
	return false
}

// A misspelled tag would decode to nothing, in silence.
func TestDecodedFieldsAreSpecified(t *testing.T) {
	if botAPI() == nil {
		t.Skip("the Bot API's specification is not at hand")
	}
	for kinds, value := range map[string]any{
		"Update": update{}, "CallbackQuery": callback{}, "User": user{}, "Chat": chat{}, "Message": message{},
		"MessageEntity": entity{}, "RichMessage": richMessage{}, "ExternalReplyInfo": externalReply{},
		"TextQuote":               textQuote{},
		"Document PhotoSize File": file{}, "Location": location{}, "Venue": venue{}, "Contact": contact{},
		"WebhookInfo": webhookInfo{},
		strings.Join(botAPI().Types["MessageOrigin"].Subtypes, " "): origin{},
	} {
		for f := range reflect.TypeOf(value).Fields() {
			has := func(kind string) bool { return botAPI().Types[kind].field(f.Tag.Get("json")) != nil }
			if !slices.ContainsFunc(strings.Fields(kinds), has) {
				t.Errorf("%s has no field %s", kinds, f.Tag)
			}
		}
	}
}
