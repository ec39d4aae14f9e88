package record

import "encoding/json"

// A Value is a stored string. An empty one is deleted.
type Value struct{ Scope, Key, Value string }

// The scopes that more than one package knows. Any other is private to the package that stores it.
const (
	// TalkScope starts the scopes of overheard messages, each of which is JSON with a "time".
	TalkScope = "talk:"
	// SignInScope starts the scopes of the chats that wait for a sign-in. The server's name ends it.
	SignInScope = "sign-in:"
	// ZoneScope holds each person's time zone, by UserKey.
	ZoneScope = "zone"
	// TopicScope holds the topic of each open card that is in one, by the card's id.
	TopicScope = "card-topic"
)

// Set returns the Writes that store values.
func Set(values ...Value) Writes { return Writes{Values: values} }

// JSONValue returns the Value that holds v.
func JSONValue[T any](scope, key string, v T) Value {
	data, _ := json.Marshal(v) // the types that are stored have no field that can fail
	return Value{scope, key, string(data)}
}

// A ValueStore reads the values of a scope.
type ValueStore interface {
	Values(scope string) (map[string]string, error)
}

// JSONValues reads what JSONValue has stored in a scope.
func JSONValues[T any](store ValueStore, scope string) (map[string]T, error) {
	stored, err := store.Values(scope)
	if err != nil {
		return nil, err
	}
	all := map[string]T{}
	for key, text := range stored {
		var v T
		if err := json.Unmarshal([]byte(text), &v); err != nil {
			return nil, err
		}
		all[key] = v
	}
	return all, nil
}
