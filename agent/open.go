package agent

import "errors"

// An origin is where a sub-agent comes from. The zero origin is that of any other run.
type origin struct {
	// parent is only read.
	parent *conversation
	brief  string
	// fallback counts the models that have already failed the parent, and that the sub-agent skips.
	fallback int
}

// open reads a conversation, and puts together the run that works on it. A run without a host can only be measured.
func (a *Agent) open(assignment Assignment, host Host) (*run, error) {
	conv, err := a.conversation(assignment, host)
	if err != nil {
		return nil, err
	}
	t, from := a.termsOf(assignment, host), origin{}
	if conv.child {
		above := assignment
		above.Conversation, above.Parent = assignment.Parent, ""
		parent, err := a.conversation(above, nil)
		if err != nil {
			return nil, err
		}
		t, from = adopt(conv.name, parent, t, a.profiles)
	}
	return a.assemble(assignment, host, conv, t, from), nil
}

func (a *Agent) conversation(assignment Assignment, out outlet) (*conversation, error) {
	log, err := a.cfg.Store.Log(assignment.Conversation)
	return &conversation{name: assignment.Conversation, runID: assignment.Run, child: assignment.Parent != "",
		log: log, out: out, store: a.cfg.Store, secrets: a.cfg.Secrets, logger: a.cfg.Log}, err
}

// termsOf gives the terms of a run that is no sub-agent's.
func (a *Agent) termsOf(assignment Assignment, host Host) terms {
	return terms{
		tools: a.withFees(a.cfg.Tools.Filter(assignment.gets), assignment), steps: a.cfg.MaxIterations,
		chosen: settingsOf(host), narrowOnly: !assignment.owner(),
	}.under(a.profiles, assignment.Profile)
}

// adopt gives a sub-agent its terms, from its parent's and from the call that started it.
func adopt(child string, parent *conversation, above terms, profiles profileFolder) (terms, origin) {
	from := origin{parent: parent}
	call, found := spawnOf(parent.name, parent.log, child)
	args, err := spawnArguments(above.tools, call)
	if !found || err != nil {
		// The run itself has to fail, or its host would not see it end.
		return terms{broken: errors.New("the run that started this sub-agent is no longer waiting for it")}, from
	}
	t := above.forSubAgent(profiles, args)
	from.brief = args.Brief
	if args.Model == "" && t.profile.Model == "" {
		from.fallback = lastFallback(parent.log)
	}
	return t, from
}

// assemble gives each part of a run what it needs. A part knows only those that are made before it.
func (a *Agent) assemble(assignment Assignment, host Host, conv *conversation, t terms, from origin) *run {
	cfg := &a.cfg

	// These get a reply from a model.
	models := &lineup{models: cfg.Models, windows: a.windows, helper: cfg.Helper, fallbacks: cfg.Fallbacks,
		settings: t.settings, failed: from.fallback}
	caller := caller{conv: conv, assignment: assignment, ledger: a.ledger, counter: a.counter, windows: a.windows}
	composer := composer{conv: conv, tools: t.tools, steps: t.steps, keepResults: cfg.KeepResults,
		instructions: instructions{conv: conv, assignment: assignment, tools: t.tools, role: t.profile.Instructions,
			profiles: a.profiles, skills: cfg.SkillIndex, readPaths: cfg.ReadPaths, secretNames: cfg.SecretNames}}
	summariser := summariser{conv: conv, composer: composer, models: models, caller: caller, counter: a.counter,
		announces: !conv.child && !assignment.Compact}
	fitter := fitter{conv: conv, composer: composer, summariser: summariser, caller: caller, counter: a.counter}

	// These carry out the calls in a reply.
	box := &toolbox{conv: conv, assignment: assignment, tools: t.tools, host: host, models: models, caller: caller,
		readPaths: cfg.ReadPaths, volatile: cfg.Volatile}
	undoer := &undoer{store: cfg.Undo, assignment: assignment, logger: cfg.Log}
	gate := gate{conv: conv, assignment: assignment, toolbox: box, undoer: undoer, confinement: cfg.Confinement,
		sources: sources{conv: conv, parent: from.parent, hosts: cfg.Hosts}}
	results := results{conv: conv, tools: t.tools, volatile: cfg.Volatile}

	return &run{
		conv: conv, terms: t, compact: assignment.Compact && !conv.child,
		intake:     intake{conv: conv, host: host, brief: from.brief},
		composer:   composer,
		consultant: consultant{conv: conv, models: models, composer: composer, fitter: fitter, caller: caller},
		replies:    replies{conv: conv, tools: t.tools, steps: t.steps, volatile: cfg.Volatile},
		summariser: summariser,
		executor:   executor{conv: conv, gate: gate, undoer: undoer, results: results},
		delegator: delegator{conv: conv, tools: t.tools, gate: gate, results: results, models: models,
			profiles: a.profiles},
	}
}
