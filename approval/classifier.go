package approval

import (
	"context"
	"crypto/sha256"
	_ "embed" // The prompt is a file.
	"strings"
	"sync"
	"time"
)

const (
	classifyTimeout = 8 * time.Second
	remembered      = 512 // answers
)

//go:embed classifier.prompt
var classifyPrompt string

// A Classifier has a model name the tier of a command that parsing left
// Unknown, and remembers the answers. The zero value is ready for concurrent use.
type Classifier struct {
	mu    sync.Mutex
	tiers map[[sha256.Size]byte]Tier
}

// Tier asks about the command alone, so that nothing else in a conversation can
// sway the answer. An error, an unclear answer or a wait of 8 seconds means
// HighRisk, and is not remembered. Ask must return once its context ends.
func (c *Classifier) Tier(
	ctx context.Context, command string, ask func(ctx context.Context, system, prompt string) (string, error),
) Tier {
	key := sha256.Sum256([]byte(command))
	c.mu.Lock()
	tier, ok := c.tiers[key]
	c.mu.Unlock()
	if ok {
		return tier
	}
	if ask == nil {
		return HighRisk
	}
	ctx, cancel := context.WithTimeout(ctx, classifyTimeout)
	defer cancel()
	answer, err := ask(ctx, strings.TrimSpace(classifyPrompt), command)
	answer = strings.ToLower(strings.Trim(answer, " \t\r\n.`*\"'"))
	if err != nil || ctx.Err() != nil || tier.UnmarshalText([]byte(answer)) != nil {
		return HighRisk
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tiers == nil || len(c.tiers) >= remembered {
		c.tiers = map[[sha256.Size]byte]Tier{}
	}
	c.tiers[key] = tier
	return tier
}
