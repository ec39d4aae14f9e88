package models

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

const (
	modelsPerPage  = 8
	maxCloseModels = 6
)

// chooseModel takes a name, or a button's "provider page" or "provider #digest".
func (f feature) chooseModel(ctx context.Context, c command.Call) (command.Reply, error) {
	provider, rest, _ := strings.Cut(c.Arg, " ")
	switch {
	case c.Arg == "":
		return f.providerMenu(ctx, c), nil
	case !c.Tapped:
		return f.namedModel(ctx, c)
	}
	models, err := f.Models.Models(ctx, provider)
	if err != nil {
		return command.Reply{}, err
	}
	if page, err := strconv.Atoi(rest); err == nil {
		return modelMenu(c, provider, models, page), nil
	}
	if i := slices.IndexFunc(models, func(m providers.Info) bool { return command.ShortID(m.Name) == rest }); i >= 0 {
		return f.useModel(ctx, c, models[i].Name)
	}
	return command.Say("That menu is out of date. Send /model again."), nil
}

func modelButton(c command.Call, label, name string) bridge.Button {
	provider, _, _ := strings.Cut(name, "/")
	if runes := []rune(label); len(runes) > card.MaxLabel { // long names tend to differ at the end
		label = "…" + string(runes[len(runes)-card.MaxLabel+1:])
	}
	return c.Button(label, "model", provider+" "+command.ShortID(name))
}

func (f feature) providerMenu(ctx context.Context, c command.Call) command.Reply {
	r := command.Say("Model: %s\nPick a provider, or send `/model NAME`.", markup.Code(c.Settings.Model))
	for _, provider := range f.Models.Providers(ctx) {
		r.Choices = append(r.Choices, c.Button(provider, "model", provider+" 0"))
	}
	return r
}

func modelMenu(c command.Call, provider string, models []providers.Info, page int) command.Reply {
	models = slices.DeleteFunc(slices.Clone(models), func(m providers.Info) bool { return !m.Tools })
	pages := max((len(models)+modelsPerPage-1)/modelsPerPage, 1)
	page = min(max(page, 0), pages-1)
	r := command.Say("Models of **%s** that can use tools, newest first.", markup.Escape(provider))
	if len(models) == 0 {
		r = command.Say("I know no model of **%s** that can use tools. If you do, send `/model %s/NAME`.",
			markup.Escape(provider), provider)
	} else if pages > 1 {
		r.Text += fmt.Sprintf(" Page %d of %d.", page+1, pages)
	}
	for _, m := range models[page*modelsPerPage : min((page+1)*modelsPerPage, len(models))] {
		r.Choices = append(r.Choices, modelButton(c, strings.TrimPrefix(m.Name, provider+"/"), m.Name))
	}
	row := []bridge.Button{c.Button("‹ Providers", "model", "")}
	if page > 0 {
		row = append(row, c.Button("‹ Newer", "model", fmt.Sprint(provider, " ", page-1)))
	}
	if page < pages-1 {
		row = append(row, c.Button("Older ›", "model", fmt.Sprint(provider, " ", page+1)))
	}
	r.Buttons = [][]bridge.Button{row}
	return r
}

// namedModel takes a name that its provider knows, and offers close matches for any other.
func (f feature) namedModel(ctx context.Context, c command.Call) (command.Reply, error) {
	name, anyway := strings.CutSuffix(c.Arg, "!")
	_, info, err := f.Models.Open(ctx, name)
	if err == nil && (info.Listed || anyway) {
		return f.useModel(ctx, c, name)
	}
	matches := closeModels(allModels(ctx, f.Models), name, maxCloseModels)
	switch {
	case len(matches) == 0 && err == nil:
		return f.useModel(ctx, c, name)
	case len(matches) == 0:
		return command.Say("I cannot use %s: %s\n/model shows what there is.",
			markup.Code(clip.Line(name, 100)), markup.Escape(err.Error())), nil
	}
	r := command.Say("I do not know %s. Did you mean one of these?", markup.Code(clip.Line(name, 100)))
	if err == nil {
		r.Text += "\nTo use it anyway, send " + markup.Code("/model "+clip.Line(name, 200)+"!")
	}
	for _, match := range matches {
		r.Choices = append(r.Choices, modelButton(c, match, match))
	}
	return r, nil
}

func (f feature) useModel(ctx context.Context, c command.Call, name string) (command.Reply, error) {
	_, info, err := f.Models.Open(ctx, name)
	if err != nil {
		return command.Reply{}, err
	}
	price := "none, as it is local"
	if p := providers.CautiousPrice(); info.Unpriced {
		price = fmt.Sprintf("not known, so limits count %s in, %s out, per million tokens",
			human.Dollars(p.Input), human.Dollars(p.Output))
	}
	if p := info.Price; p != nil {
		price = fmt.Sprintf("%s in, %s out, per million tokens", human.Dollars(p.Input), human.Dollars(p.Output))
	}
	r := command.Say("Model: %s\nWindow: %s tokens\nPrice: %s\nReasoning: %s",
		markup.Code(name), human.Count(info.Window), price, command.ReasoningOf(info, c.Settings.Reasoning))
	switch {
	case !info.Listed:
		r.Text += "\n⚠️ No list has this model, so the window is a guess."
	case !info.Tools:
		r.Text += "\n⚠️ This model cannot use tools, so it can only talk."
	}
	if profile := c.Profile(); profile.Model != "" {
		r.Text += command.Overruled(profile)
	}
	return r.With(func(chat *record.Chat) { chat.Model = name }), nil
}
