package web

import "testing"

func TestTheUsersOwnSearchComesFirstAndIsFree(t *testing.T) {
	config := Config{BraveKey: "key", TavilyKey: "key", SearxngURL: "http://inner"}
	if chosen, _ := chooseService(config); chosen.endpoint != config.SearxngURL || len(Fees(config)) > 0 {
		t.Errorf("searches go to %s, at %v", chosen.name, Fees(config))
	}
}
