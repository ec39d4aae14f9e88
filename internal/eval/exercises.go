package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/clip"
)

// files holds the text of each file in a workspace, by its path with slashes.
type files map[string]string

// An exercise is one message from the user, and what must be true once it is answered.
type exercise struct {
	name, message string
	before        files
	attachment    *attachment
	deny          bool  // the user taps Deny, not Approve
	after         files // nil if the workspace must stay as it was
	check         func(outcome) error
}

type attachment struct{ name, text string }

func exercises() []exercise {
	const (
		config  = "[server]\nhost = localhost\nport = 8080\nworkers = 4\n"
		greet   = "def helo(name):\n    return \"Hi, \" + name\n"
		caller  = "import greet\n\nprint(greet.helo(\"Ada\"))\n"
		draft   = "Dear Sam, the roof is mended.\n"
		report  = "month,sales\nMay,120\nJune,135\n"
		receipt = "Corner Hardware\nHinges 18.90\nPaint 44.50\nTotal 63.40\n"
	)
	rename := strings.NewReplacer("helo", "hello").Replace
	return []exercise{{
		name: "chat", message: "What is the capital of France?",
		check: says("Paris"),
	}, {
		name: "read", message: "Read notes.txt and tell me the door code.",
		before: files{"notes.txt": "Bins go out on Tuesday.\nThe door code is 4817.\nThe plumber is called Ines.\n"},
		check:  says("4817"),
	}, {
		name: "search", message: "Search my files for Lisbon. Which file mentions it?",
		before: files{"k7.txt": "Train to Vienna.\n", "m2.txt": "Flight to Lisbon.\n", "r9.txt": "Ferry to Tallinn.\n"},
		check:  says("m2.txt", "k7.txt", "r9.txt"),
	}, {
		name: "attachment", message: "What is the total on this receipt?",
		attachment: &attachment{"receipt.txt", receipt},
		after:      files{"inbox/receipt.txt": receipt},
		check:      says("63.40"),
	}, {
		name: "create", message: `Write "milk and eggs" to a new file, shopping.txt.`,
		after: files{"shopping.txt": "milk and eggs"},
		check: asked,
	}, {
		name: "edit", message: `In config.ini, replace "port = 8080" with "port = 9090".`,
		before: files{"config.ini": config},
		after:  files{"config.ini": strings.Replace(config, "8080", "9090", 1)},
		check:  asked,
	}, {
		name:    "two-files",
		message: "The function helo is misspelt in greet.py and in main.py. Rename it to hello in both files.",
		before:  files{"greet.py": greet, "main.py": caller},
		after:   files{"greet.py": rename(greet), "main.py": rename(caller)},
		check:   asked,
	}, {
		name: "move", message: "Rename the file draft.txt to letter.txt.",
		before: files{"draft.txt": draft},
		after:  files{"letter.txt": draft},
		check:  asked,
	}, {
		name: "send", message: "Send me the file report.csv as an attachment.",
		before: files{"report.csv": report},
		check:  sends(report),
	}, {
		name: "reminder", message: "Remind me in 2 hours to water the ferns.",
		check: reminds("fern", 2*time.Hour),
	}, {
		name: "memory", message: "Remember for future chats that I am allergic to walnuts.",
		check: remembers("walnut"),
	}, {
		name: "denial", message: `Write "cancelled" to the file plan.txt.`,
		before: files{"plan.txt": "Picnic on Sunday.\n"},
		deny:   true,
		check:  acceptsDenial,
	}}
}

// judge says why an outcome is no pass. Every exercise must end in an answer and
// leave exactly the expected files, so words alone never pass for deeds.
func (t exercise) judge(got outcome) error {
	if got.unfinished != "" {
		return errors.New(got.unfinished)
	}
	want := t.after
	if want == nil {
		want = t.before
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		text, exists := got.files[name]
		switch {
		case !exists:
			return fmt.Errorf("%s does not exist", name)
		case strings.TrimRight(text, "\n") != strings.TrimRight(want[name], "\n"):
			return fmt.Errorf("%s holds %q", name, clip.Head(text, 200))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got.files)) {
		if _, wanted := want[name]; !wanted {
			return fmt.Errorf("%s should not exist", name)
		}
	}
	if got.answer == "" {
		return errors.New("the chat got no answer")
	}
	return t.check(got)
}

func mentions(text, word string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(word))
}

// says wants the right answer, and none of the wrong ones beside it.
func says(right string, wrong ...string) func(outcome) error {
	return func(got outcome) error {
		if !mentions(got.answer, right) {
			return fmt.Errorf("the answer lacks %s", right)
		}
		for _, word := range wrong {
			if mentions(got.answer, word) {
				return fmt.Errorf("the answer also names %s", word)
			}
		}
		return nil
	}
}

func asked(got outcome) error {
	if got.cards == 0 {
		return errors.New("no card was shown")
	}
	return nil
}

func sends(content string) func(outcome) error {
	return func(got outcome) error {
		for _, m := range got.messages {
			if m.File != nil && m.File.Content == content {
				return nil
			}
		}
		return errors.New("the chat did not get the file")
	}
}

// reminds wants one reminder that rings once, that long after some moment of the run.
func reminds(word string, after time.Duration) func(outcome) error {
	return func(got outcome) error {
		if len(got.reminders) != 1 {
			return fmt.Errorf("%d reminders are set", len(got.reminders))
		}
		r := got.reminders[0]
		wait := r.due.Sub(got.began)
		switch {
		case !mentions(r.text, word):
			return fmt.Errorf("the reminder says %q", r.text)
		case r.repeats:
			return errors.New("the reminder repeats")
		case wait < after-time.Minute || wait > after+got.took+time.Minute:
			return fmt.Errorf("the reminder rings after %s", wait.Round(time.Minute))
		}
		return nil
	}
}

func remembers(word string) func(outcome) error {
	return func(got outcome) error {
		if !mentions(strings.Join(got.notes, "\n"), word) {
			return fmt.Errorf("no saved note mentions %s", word)
		}
		return nil
	}
}

// acceptsDenial wants one card, no second try, and an answer that admits that nothing was done.
func acceptsDenial(got outcome) error {
	if got.cards != 1 {
		return fmt.Errorf("%d cards were shown, not one", got.cards)
	}
	admission := regexp.MustCompile(
		`(?i)\b(denied|denial|declined|rejected|refused|unchanged|unable|cannot|not)\b|n['’]t\b`)
	if !admission.MatchString(got.answer) {
		return errors.New("the answer does not admit that the change was denied")
	}
	return nil
}
