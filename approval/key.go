package approval

import (
	"slices"
	"strings"
)

// launchers run whatever their arguments say, or change how the shell runs the
// next command. A grant for one would be a grant for everything.
const launchers = `
	sh bash dash ash zsh ksh mksh csh tcsh fish nu pwsh powershell cmd busybox toybox
	python pypy ipython node nodejs deno bun tsx ts-node perl ruby irb php lua luajit tclsh wish expect
	r rscript julia java jshell groovy scala kotlin guile racket elixir erl osascript
	awk gawk mawk nawk sed gsed ed ex vi vim nvim emacs less more man dc m gdb lldb sqlite psql mysql
	env xargs parallel sudo doas su runuser pkexec sg newgrp setpriv chroot unshare nsenter bwrap firejail
	nice ionice chrt taskset prlimit nohup setsid stdbuf timeout time watch flock script strace ltrace
	valgrind perf hyperfine entr fakeroot xvfb-run systemd-run at batch crontab screen tmux open xdg-open
	ssh sshpass nc ncat netcat socat npx pnpx bunx uvx pipx
	. source eval exec command builtin trap alias unalias hash enable set shopt unset export readonly local
	declare typeset let read mapfile readarray getopts printf test wait jobs fc history bind compgen complete`

// withoutSubcommands take operands straight away, so that their name is their key.
const withoutSubcommands = plainReaders + ` ` + fileWriters + `
	sort uniq find tree rg date file xxd split tar zip unzip gzip gunzip xz curl wget ping dig
	pytest tsc eslint prettier gofmt black mypy pandoc ffmpeg`

// commandKey names a call for grants: its program and first subcommand. A call
// has no key if the key would not say what runs.
func commandKey(program string, args arguments) (string, bool) {
	// "Python3.11" is as much a launcher as "python".
	family := strings.TrimRight(strings.ToLower(program), "0123456789.")
	// A program that is given by its path has no key, because the file there can change.
	if !isName(program) || among(family, launchers) || args.uncertain() || args.option(launchingOptions(program)) {
		return "", false
	}
	if program == "git" && len(args) > 0 && args[0].text == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 || among(program, withoutSubcommands) {
		return program, true
	}
	// An option before the subcommand, as in "git -c" or "git -C", changes what it means.
	sub := args[0].text
	if !args[0].fixed || !isName(sub) || launches(program, sub, args[1:]) {
		return "", false
	}
	return program + " " + sub, true
}

// launches reports whether a subcommand is a launcher in its own right, or its arguments make it one.
func launches(program, sub string, args arguments) bool {
	switch {
	case program == "git":
		return among(sub, "config submodule bisect difftool mergetool filter-branch for-each-repo") ||
			sub == "clone" && args.option("-c -u --config") ||
			sub == "rebase" && args.option("-x") ||
			sub == "grep" && args.option("-O --open-files-in-pager")
	case program == "make": // a further target is another job, and an assignment can hold a command
		return !all(args.operands(), func(w word) bool { return strings.Trim(w.text, "0123456789") == "" })
	case among(program, "docker podman") && among(sub, "compose container"):
		return slices.ContainsFunc(args, func(w word) bool { return among(w.text, "run exec") })
	case sub == "run" && among(program, "npm pnpm yarn"):
		return false // only the project's own scripts
	}
	return among(sub, "run exec x dlx eval shell tool env")
}

// launchingOptions lists the options with which a program runs another.
func launchingOptions(program string) string {
	switch program {
	case "git":
		return "--exec --upload-pack --receive-pack --template"
	case "go":
		return "-exec -toolexec -vettool -ldflags"
	case "find":
		return "-exec -execdir -ok -okdir"
	case "tar":
		return "-I -F --to-command --use-compress-program --checkpoint-action " +
			"--rsh-command --info-script --new-volume-script"
	case "sort":
		return "--compress-program"
	case "split":
		return "--filter"
	case "install":
		return "--strip-program"
	case "rg":
		return "--pre --hostname-bin"
	case "zip":
		return "-T --unzip-command"
	case "wget":
		return "-e --execute --use-askpass"
	case "rsync":
		return "-e --rsh --rsync-path"
	case "make":
		return "-E --eval"
	case "pandoc":
		return "-F -L --filter --lua-filter --pdf-engine"
	}
	return ""
}

// isName reports whether s is short and plain enough to stand on a button.
func isName(s string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return s != "" && len(s) <= 32 && strings.Contains(letters, s[:1]) &&
		strings.Trim(s, letters+"0123456789-_.:+") == ""
}
