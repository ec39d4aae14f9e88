// Package digest names a text by its content.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
)

// Of is the SHA-256 of s in 64 hex digits. Digests are stored, so this must not change.
func Of(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
