package secret

// A Named is a variable that the agent may use without seeing it.
type Named struct {
	Name, Value string
	// Hosts are the only ones that a request may carry it to. They are in lower case.
	Hosts []string
}
