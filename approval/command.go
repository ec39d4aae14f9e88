package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/undo"
)

// longestCommand bounds the work of parsing and classifying. A longer command always asks.
const longestCommand = 16 << 10

// A Verdict is what parsing alone can tell about a command. It decides only
// who is asked: what runs unasked is confined, whatever the verdict.
type Verdict int

// The verdicts, in the order in which one part of a command outweighs another.
const (
	Reads   Verdict = iota + 1 // nothing but plain readers
	Unknown                    // a matter for the Classifier
	Writes                     // plainly changes something, or needs the network
)

// A Command is a shell command as the gate sees it.
type Command struct {
	Verdict Verdict
	// Keys holds the key of each program that runs. It is empty if keys cannot say what runs.
	Keys []Grant
	// Exact is the grant for this command alone. The caller sets it, and without it no grant covers the command.
	Exact Grant
	// Hosts is the URLs and hosts that its text names.
	Hosts []place.Place
	// Destroys says that it takes away something which /undo cannot bring back, so that no key covers it.
	// Harms is the paths that it removes or overwrites. The caller sets Destroys if one is outside the workspace.
	Destroys bool
	Harms    []string
	// Reaches says that a program in it is known to need more than the workspace, such as the network.
	Reaches bool
	// Named is the paths that it plainly names and may harm, from the folder that it starts in.
	Named []undo.Named

	calls []call
}

// ParseCommand judges a command written for bash or a POSIX shell.
func ParseCommand(text string) Command {
	if len(text) > longestCommand {
		return Command{Verdict: Writes, Hosts: urlsIn(text)}
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
	// The parser skips some control characters that a shell takes as part of a word.
	if err != nil || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return Command{Verdict: Unknown, Hosts: urlsIn(text)}
	}
	s := survey{Command: Command{Verdict: Reads}}
	syntax.Walk(file, s.visit)
	// Shells and the parser disagree on where a continued line may split a token.
	if s.ungrantable || strings.Count(text, "\\\n") != strings.Count(text, " \\\n") {
		s.Keys, s.Hosts = nil, place.Add(s.Hosts, urlsIn(text)...)
	}
	return s.Command
}

// A survey gathers a Command from the nodes of its syntax tree.
type survey struct {
	Command
	ungrantable bool
	folder      string // where its cd commands have led
}

// note takes in the verdict on one part of the command, and whether a key can still cover the whole.
func (s *survey) note(v Verdict, grantable bool) {
	s.Verdict = max(s.Verdict, v)
	s.ungrantable = s.ungrantable || !grantable
}

// visit lists the constructs that are understood. Any other is unknown, and no grant covers it.
func (s *survey) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.Word, *syntax.Lit, *syntax.Block:
	case *syntax.Stmt:
		if n.Background {
			s.note(Unknown, false)
		}
	case *syntax.BinaryCmd:
		s.note(Reads, n.Op != syntax.PipeAll)
	case *syntax.SglQuoted:
		s.note(Reads, !n.Dollar)
	case *syntax.DblQuoted:
		s.note(Reads, !n.Dollar)
	case *syntax.Comment, *syntax.Subshell, *syntax.CmdSubst, *syntax.ParamExp,
		*syntax.IfClause, *syntax.ForClause, *syntax.WordIter:
		s.note(Reads, false)
	case *syntax.Redirect:
		s.note(judgeRedirect(n))
		s.noteRedirect(n)
	case *syntax.CallExpr:
		s.addCall(n)
	default:
		s.note(Unknown, false)
	}
	return true
}

func (s *survey) addCall(expr *syntax.CallExpr) {
	words := make([]word, len(expr.Args))
	for i, arg := range expr.Args {
		words[i] = unquote(arg)
	}
	if len(words) == 0 || !words[0].fixed {
		s.note(Unknown, false)
		return
	}
	program, args := words[0].text, arguments(words[1:])
	key, ok := commandKey(program, args)
	verdict := judge(program, args)
	if reaches(program, args) {
		s.Reaches, verdict = true, Writes
	}
	s.note(verdict, ok)
	s.calls = append(s.calls, call{key: key, program: program, args: args, reads: verdict == Reads})
	last := s.calls[len(s.calls)-1]
	s.noteOperands(last)
	s.noteHarm(last)
	s.Hosts = place.Add(s.Hosts, last.hosts()...)
	if key := last.grant(); ok && !slices.Contains(s.Keys, key) {
		s.Keys = append(s.Keys, key)
	}
}

// judgeRedirect lets a key cover only the redirections that open no file and mean the same in every shell.
func judgeRedirect(r *syntax.Redirect) (v Verdict, grantable bool) {
	target := unquote(r.Word)
	portable := r.N == nil || among(r.N.Value, "0 1 2")
	switch r.Op {
	case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return Reads, false
	case syntax.DplIn, syntax.DplOut:
		if target.fixed && among(target.text, "0 1 2 -") {
			return Reads, portable && target.text != "-"
		}
	default:
		if target.fixed && among(target.text, "/dev/null /dev/stdout /dev/stderr") {
			// A POSIX shell reads "a &>/dev/null b" as two commands.
			return Reads, portable && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut)
		}
	}
	return Writes, false
}
