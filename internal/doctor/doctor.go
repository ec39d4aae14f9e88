// Package doctor prints what sayso doctor finds, so that each part of Sayso can check itself.
package doctor

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/secret"
)

// CheckTime limits one check against a service.
const CheckTime = 30 * time.Second

// A Report prints findings, and remembers whether one was a fault.
type Report struct {
	out     io.Writer
	secrets secret.Set
	faulty  bool
}

// NewReport returns a Report that prints none of the secrets.
func NewReport(out io.Writer, secrets secret.Set) *Report { return &Report{out: out, secrets: secrets} }

func (r *Report) line(mark, topic, text string) {
	fmt.Fprintf(r.out, "%s %s: %s\n", mark, topic, strings.ReplaceAll(r.secrets.Hide(text), "\n", "\n    "))
}

// Warn prints something that works, but not as well as it could.
func (r *Report) Warn(topic, text string) { r.line("!", topic, text) }

// Check prints err, or else fine, and reports whether all was well.
func (r *Report) Check(topic string, err error, fine string) bool {
	if err != nil {
		r.faulty = true
		r.line("✗", topic, err.Error())
		return false
	}
	r.line("✓", topic, fine)
	return true
}

// Faulty reports whether a check has failed.
func (r *Report) Faulty() bool { return r.faulty }
