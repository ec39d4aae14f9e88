package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/providers/directory"
)

const setupTries = 3

// A setup is the dialogue of sayso init, or of sayso trust.
type setup struct {
	process
	lines  *bufio.Scanner
	values map[string]string // checked, and to be written
}

type initCommand struct {
	Local bool `help:"Write and trust .env in the current folder, in place of your settings file"`
}

func (initCommand) Help() string {
	return `Asks for a bot token and a model, checks each against its service, and saves
them in your settings file, so that Sayso works from any folder. It keeps the
other lines of that file, and offers to run Sayso as a service.`
}

func (c initCommand) Run(ctx context.Context, p process) error {
	defer p.leaveOnInterrupt(ctx)()
	s := &setup{process: p, lines: bufio.NewScanner(p.stdin), values: map[string]string{}}
	before, _ := p.settings() // doctor reports what is wrong with them
	if c.Local || before.UserFile == "" {
		return s.setUpLocally(ctx, before.Untrusted)
	}
	// The answers must work from any folder, so this one's .env must not say where they are tried.
	s.skipDotEnv = true
	if err := s.askAndWrite(ctx, before.UserFile); err != nil {
		return err
	}
	return s.conclude(ctx)
}

// setUpLocally writes .env and trusts it. Whatever is in it already, and would take effect, is reviewed first.
func (s *setup) setUpLocally(ctx context.Context, stop *settings.UntrustedError) error {
	file, err := settings.ReadLocal(s.environ, dotEnv)
	if err != nil {
		return err
	}
	if stop == nil && !file.Trusted() && file.SteersCommands() {
		stop = &settings.UntrustedError{Path: file.Path, Names: file.Names()}
	}
	if stop != nil && s.terminal() == nil {
		return usageError{s.withTrustCommand(stop)}
	} else if stop != nil {
		if err := s.review(file, false); err != nil {
			return err
		}
	}
	if err := s.askAndWrite(ctx, file.Path); err != nil {
		return err
	}
	if err := file.With(s.values).Trust(); err != nil {
		return fmt.Errorf("%w. Then run:\n\n  %s", err, s.trustCommand(filepath.Dir(file.Path)))
	}
	return s.conclude(ctx)
}

func (s *setup) askAndWrite(ctx context.Context, path string) error {
	for _, step := range []func(context.Context) (bool, error){s.askToken, s.askModel} {
		for try, done := 1, false; !done; try++ {
			if try > setupTries {
				return errors.New("giving up; nothing was written")
			}
			var err error
			if done, err = step(ctx); err != nil {
				return err
			}
		}
	}
	if err := settings.Write(path, s.values); err != nil {
		return err
	}
	_, err := fmt.Fprintf(s.stdout, "\nWrote %s.\n", path)
	return err
}

// conclude offers the service, or else says what to run next.
func (s *setup) conclude(ctx context.Context) error {
	s.warnOfOverruled()
	next := "Run `sayso chat`."
	if s.hasPlatform() {
		manager, err := s.serviceManager()
		if err == nil && s.confirm("Run Sayso in the background from now on, as a service?") {
			return s.installService(ctx, manager)
		}
		next = "Run `sayso serve`. With no owner set, its log shows how to become the owner."
	}
	_, err := fmt.Fprintln(s.stdout, next)
	return err
}

// warnOfOverruled names each answer that will not count in this shell and folder.
func (s *setup) warnOfOverruled() {
	r := doctor.NewReport(s.stdout, s.secrets)
	here, _ := settings.Load(s.environ, dotEnv, newPlugins().declared()...)
	if here.Untrusted != nil {
		r.Warn("Settings files", "Sayso will not start in this folder until `sayso trust` has accepted its .env")
	}
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		switch {
		case here.Getenv(name) == s.values[name]:
		case here.Origin(name) == "":
			r.Warn(name, "the environment has another value, which wins; unset it there")
		default:
			r.Warn(name, here.DotEnv+
				" has another value, which wins in this folder; remove it there, or run `sayso init --local`")
		}
	}
}

// confirm takes anything but a yes, also the end of the input, for a no.
func (s *setup) confirm(question string) bool {
	answer, _ := s.ask(question+" [y/N]", false)
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

func (s *setup) ask(question string, hidden bool) (string, error) {
	fmt.Fprint(s.stdout, question+": ")
	if tty := s.terminal(); tty != nil && hidden {
		answer, err := term.ReadPassword(int(tty.Fd()))
		fmt.Fprintln(s.stdout)
		return strings.TrimSpace(string(answer)), err
	}
	if !s.lines.Scan() {
		return "", cmp.Or(s.lines.Err(), errors.New("the input ended; nothing was written"))
	}
	return strings.TrimSpace(s.lines.Text()), nil
}

// trial is the app as it would be with the answers so far, and these.
func (s *setup) trial(answers map[string]string) *app {
	p := s.process
	if now, _ := p.settings(); now.Untrusted != nil { // The .env has changed during the dialogue.
		p.skipDotEnv = true
	}
	p.environ = slices.Clone(p.environ)
	for _, values := range []map[string]string{s.values, answers} {
		for name, value := range values {
			p.environ = append(p.environ, name+"="+value)
		}
	}
	a, _ := p.load(noLog) // doctor reports the other settings
	return a
}

func (s *setup) askToken(ctx context.Context) (bool, error) {
	all := newPlatforms()
	sources := all.join(" or ", func(p bridge.Connector) string { return p.TokenSource })
	token, err := s.ask("Bot token from "+sources+" (hidden; Enter skips)", true)
	if err != nil || token == "" {
		return true, err
	}
	i := slices.IndexFunc(all, func(p bridge.Connector) bool { return p.Recognises(token) })
	if i < 0 {
		fmt.Fprintf(s.stdout, "That is no token of %s.\n", all.titles(" or "))
		return false, nil
	}
	name := all[i].Token.Name
	a := s.trial(map[string]string{name: token})
	if err := all[i].Token.Read(setting.Unwrap(token)); err != nil {
		return a.newReport(s.stdout).Check(all[i].Title, err, ""), nil
	}
	if !a.checkPlatform(ctx, a.newReport(s.stdout), a.platforms[i]) {
		return false, nil
	}
	s.values[name] = a.platforms[i].Token.Text()
	return true, nil
}

func (s *setup) askModel(ctx context.Context) (bool, error) {
	known := s.trial(nil)
	if known.models.Model == "" {
		known.models.Model, _ = known.models.Directory.Default(ctx)
	}
	fmt.Fprintf(s.stdout, "\nProviders: %s\n", strings.Join(directory.ProviderNames(), ", "))
	suggested := cmp.Or(known.models.Model, "openai")
	model, err := s.ask("A provider, or provider/model ["+suggested+"]", false)
	if err != nil {
		return false, err
	}
	model = cmp.Or(model, suggested)
	provider, _, named := strings.Cut(model, "/")
	inProvidersFile := known.models.Directory.Check(provider+"/any") == nil
	if !slices.Contains(directory.ProviderNames(), provider) && !inProvidersFile {
		fmt.Fprintln(s.stdout, "That is not one of the providers.")
		return false, nil
	}
	answers := map[string]string{}
	if variable := directory.KeyVariable(provider); variable != "" {
		key, err := s.ask(variable+" (hidden; Enter keeps what is set)", true)
		if err != nil {
			return false, err
		}
		if key != "" {
			answers[variable] = key
		}
	}
	a := s.trial(answers)
	defer background(ctx, a.models.Directory.Run)()
	if !named {
		if model, err = s.pickModel(ctx, a, provider); model == "" {
			return false, err
		}
	}
	if !a.models.Try(ctx, a.newReport(s.stdout), "SAYSO_MODEL", model) {
		return false, nil
	}
	maps.Copy(s.values, answers)
	s.values["SAYSO_MODEL"] = model
	return true, nil
}

// pickModel offers a provider's newest models that can use tools. It returns "" if there are none.
func (s *setup) pickModel(ctx context.Context, a *app, provider string) (string, error) {
	const offered = 6
	limited, cancel := context.WithTimeout(ctx, doctor.CheckTime)
	defer cancel()
	models, err := a.models.Directory.Models(limited, provider)
	var names []string
	for _, m := range models {
		if m.Tools && len(names) < offered {
			names = append(names, strings.TrimPrefix(m.Name, provider+"/"))
		}
	}
	if len(names) == 0 {
		none := errors.New("it lists no model that can use tools; name one as provider/model")
		a.newReport(s.stdout).Check(provider, cmp.Or(err, none), "")
		return "", nil
	}
	fmt.Fprintf(s.stdout, "Its newest models: %s\n", strings.Join(names, ", "))
	name, err := s.ask("Model ["+names[0]+"]", false)
	if err != nil {
		return "", err
	}
	return provider + "/" + cmp.Or(name, names[0]), nil
}
