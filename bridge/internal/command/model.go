package command

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

const (
	modelsPerPage  = 8
	maxCloseModels = 6
)

// chooseModel takes a name, or a button's "provider page" or "provider #digest".
func chooseModel(ctx context.Context, c call) (Reply, error) {
	provider, rest, _ := strings.Cut(c.arg, " ")
	switch {
	case c.arg == "":
		return providerMenu(ctx, c), nil
	case !c.tapped:
		return namedModel(ctx, c)
	}
	models, err := c.cfg.Models.Models(ctx, provider)
	if err != nil {
		return Reply{}, err
	}
	if page, err := strconv.Atoi(rest); err == nil {
		return modelMenu(c, provider, models, page), nil
	}
	if i := slices.IndexFunc(models, func(m providers.Info) bool { return shortID(m.Name) == rest }); i >= 0 {
		return useModel(ctx, c, models[i].Name)
	}
	return say("That menu is out of date. Send /model again."), nil
}

// shortID stands for a name on a button, which has no room for a long one.
func shortID(name string) string { return "#" + digest.Of(name)[:20] }

func (c call) modelButton(label, name string) bridge.Button {
	provider, _, _ := strings.Cut(name, "/")
	if runes := []rune(label); len(runes) > card.MaxLabel { // long names tend to differ at the end
		label = "…" + string(runes[len(runes)-card.MaxLabel+1:])
	}
	return c.button(label, "model", provider+" "+shortID(name))
}

func providerMenu(ctx context.Context, c call) Reply {
	r := say("Model: %s\nPick a provider, or send `/model NAME`.", markup.Code(c.Settings.Model))
	for _, provider := range c.cfg.Models.Providers(ctx) {
		r.Choices = append(r.Choices, c.button(provider, "model", provider+" 0"))
	}
	return r
}

func modelMenu(c call, provider string, models []providers.Info, page int) Reply {
	models = slices.DeleteFunc(slices.Clone(models), func(m providers.Info) bool { return !m.Tools })
	pages := max((len(models)+modelsPerPage-1)/modelsPerPage, 1)
	page = min(max(page, 0), pages-1)
	r := say("Models of **%s** that can use tools, newest first.", markup.Escape(provider))
	if len(models) == 0 {
		r = say("I know no model of **%s** that can use tools. If you do, send `/model %s/NAME`.", markup.Escape(provider), provider)
	} else if pages > 1 {
		r.Text += fmt.Sprintf(" Page %d of %d.", page+1, pages)
	}
	for _, m := range models[page*modelsPerPage : min((page+1)*modelsPerPage, len(models))] {
		r.Choices = append(r.Choices, c.modelButton(strings.TrimPrefix(m.Name, provider+"/"), m.Name))
	}
	row := []bridge.Button{c.button("‹ Providers", "model", "")}
	if page > 0 {
		row = append(row, c.button("‹ Newer", "model", fmt.Sprint(provider, " ", page-1)))
	}
	if page < pages-1 {
		row = append(row, c.button("Older ›", "model", fmt.Sprint(provider, " ", page+1)))
	}
	r.Buttons = [][]bridge.Button{row}
	return r
}

// namedModel takes a name that its provider knows, and offers close matches for any other.
func namedModel(ctx context.Context, c call) (Reply, error) {
	name, anyway := strings.CutSuffix(c.arg, "!")
	_, info, err := c.cfg.Models.Open(ctx, name)
	if err == nil && (info.Listed || anyway) {
		return useModel(ctx, c, name)
	}
	matches := closeModels(allModels(ctx, c.cfg.Models), name, maxCloseModels)
	switch {
	case len(matches) == 0 && err == nil:
		return useModel(ctx, c, name)
	case len(matches) == 0:
		return say("I cannot use %s: %s\n/model shows what there is.", markup.Code(clip.Line(name, 100)), markup.Escape(err.Error())), nil
	}
	r := say("I do not know %s. Did you mean one of these?", markup.Code(clip.Line(name, 100)))
	if err == nil {
		r.Text += "\nTo use it anyway, send " + markup.Code("/model "+clip.Line(name, 200)+"!")
	}
	for _, match := range matches {
		r.Choices = append(r.Choices, c.modelButton(match, match))
	}
	return r, nil
}

func useModel(ctx context.Context, c call, name string) (Reply, error) {
	_, info, err := c.cfg.Models.Open(ctx, name)
	if err != nil {
		return Reply{}, err
	}
	price := "none, as it is local"
	if p := providers.CautiousPrice(); info.Unpriced {
		price = fmt.Sprintf("not known, so limits count %s in, %s out, per million tokens",
			human.Dollars(p.Input), human.Dollars(p.Output))
	}
	if p := info.Price; p != nil {
		price = fmt.Sprintf("%s in, %s out, per million tokens", human.Dollars(p.Input), human.Dollars(p.Output))
	}
	r := say("Model: %s\nWindow: %s tokens\nPrice: %s\nReasoning: %s", markup.Code(name), human.Count(info.Window), price, reasoningOf(info, c.Settings.Reasoning))
	switch {
	case !info.Listed:
		r.Text += "\n⚠️ No list has this model, so the window is a guess."
	case !info.Tools:
		r.Text += "\n⚠️ This model cannot use tools, so it can only talk."
	}
	if profile := c.profile(); profile.Model != "" {
		r.Text += overruled(profile)
	}
	return r.with(func(chat *record.Chat) { chat.Model = name }), nil
}
