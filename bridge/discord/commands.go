package discord

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
)

const (
	// ask is the one command of Discord's own. Its argument is an ordinary message.
	ask = "ask"

	maxOptionName  = 32
	maxDescription = 100
)

type slashCommand struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Options     []slashOption `json:"options,omitempty"`
	Contexts    []int         `json:"contexts"`
	Installs    []int         `json:"integration_types"`
}

type slashOption struct {
	Type         discordgo.ApplicationCommandOptionType `json:"type"`
	Name         string                                 `json:"name"`
	Description  string                                 `json:"description"`
	Required     bool                                   `json:"required"`
	Autocomplete bool                                   `json:"autocomplete"`
}

// introduce waits for the first login, tells the operator how to reach the
// bot, and registers the slash commands.
func (l *listener) introduce(ctx context.Context) {
	var app string
	select {
	case app = <-l.apps:
	case <-ctx.Done():
		return
	}
	l.log.Info("add the Discord bot to a server with this link", "url", inviteURL(app))
	if code := l.in.PairingCode(); code != "" {
		l.log.Info("to become the owner, send the Discord bot this direct message: /start " + code)
	}
	register := request{method: http.MethodPut, path: "/applications/" + app + "/commands",
		body: slashCommands(l.in.Commands())}
	l.retryUntilDone(ctx, "register Discord's slash commands", func() error {
		err := l.api.do(ctx, register, nil)
		if !permanent(err) {
			return err
		}
		l.log.Error("Discord refused the slash commands", "error", err)
		return nil
	})
}

func slashCommands(commands []bridge.Command) []slashCommand {
	const inServers, inBotDMs, serverInstall = 0, 1, 0
	var all []slashCommand
	own := []bridge.Command{{Name: ask, Description: "Ask the assistant", Argument: "prompt"}}
	for _, c := range append(own, commands...) {
		slash := slashCommand{
			Name: c.Name, Description: clip.Line(cmp.Or(c.Description, c.Name), maxDescription),
			Contexts: []int{inServers, inBotDMs}, Installs: []int{serverInstall},
		}
		if c.Argument != "" {
			slash.Options = []slashOption{{
				Type: discordgo.ApplicationCommandOptionString, Name: optionName(c.Argument),
				Description: clip.Line(c.Argument, maxDescription), Required: c.Name == ask, Autocomplete: c.Suggests,
			}}
		}
		all = append(all, slash)
	}
	return all
}

// optionName fits a name such as "provider/model" to Discord's rules.
func optionName(argument string) string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(argument), separates)
	return cmp.Or(clip.Head(strings.Join(words, "-"), maxOptionName), "value")
}

func findCommand(commands []bridge.Command, name string) (bridge.Command, bool) {
	if i := slices.IndexFunc(commands, func(c bridge.Command) bool { return c.Name == name }); i >= 0 {
		return commands[i], true
	}
	return bridge.Command{}, false
}

// typedCommand splits text that spells out a command, as it arrives when it is
// pasted or the client has not loaded the menu yet. Other text is returned whole.
func typedCommand(text string, commands []bridge.Command) (name, rest string) {
	word := text
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		word, rest = text[:i], strings.TrimSpace(text[i:])
	}
	name, slashed := strings.CutPrefix(strings.ToLower(word), "/")
	if _, known := findCommand(commands, name); slashed && known {
		return name, rest
	}
	if slashed && name == ask && rest != "" {
		return "", rest
	}
	return "", text
}
