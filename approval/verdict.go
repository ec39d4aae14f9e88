package approval

import (
	"path"
	"slices"
	"strings"
)

// plainReaders change nothing, whatever their arguments.
const plainReaders = `
	cat tac head tail ls wc grep egrep fgrep cut tr nl rev paste join comm column fold fmt expand od hexdump
	strings diff cmp stat du df pwd cd echo printf seq basename dirname realpath readlink which whoami id uname
	nproc uptime free true false test [ jq base64 cksum md5sum sha1sum sha256sum sha512sum`

// fileWriters exist to change files.
const fileWriters = `rm rmdir mv cp mkdir touch ln chmod chown chgrp truncate shred dd install patch mkfifo unlink tee`

// These subcommands of git only read, or plainly write.
const (
	gitReaders = `log show diff status blame shortlog describe rev-parse rev-list ls-files ls-tree cat-file grep
		show-ref merge-base --version`
	gitWriters = `add am apply checkout cherry-pick clean clone commit fetch gc init merge mv pull push rebase reset
		restore revert rm switch`
)

// judge gives the verdict on one call.
func judge(program string, args arguments) Verdict {
	name := path.Base(program)
	v := judgeByName(name, args)
	if v == Reads && name != program && !slices.Contains([]string{"/bin/" + name, "/usr/bin/" + name}, program) {
		return Unknown // Any file can be named cat, so only the system's own counts.
	}
	return v
}

func judgeByName(name string, args arguments) Verdict {
	switch {
	case among(name, plainReaders):
		return Reads
	case among(name, fileWriters), among(name, "kill npx"):
		return Writes
	}
	switch name {
	case "git":
		return judgeGit(args)
	case "sed":
		return judgeSed(args)
	case "sort":
		return reader(name, args, "-o --output")
	case "find":
		return reader(name, args, "-delete -fls -fprint -fprint0 -fprintf")
	case "tree":
		return reader(name, args, "-o -R")
	case "file":
		return reader(name, args, "-C --compile")
	case "rg":
		return reader(name, args, "")
	case "date":
		if slices.ContainsFunc(args.operands(), func(w word) bool { return !strings.HasPrefix(w.text, "+") }) {
			return Unknown // it may be the time to set
		}
		return reader(name, args, "--set")
	case "uniq", "xxd":
		if files := args.operands(); len(files) > 1 || len(files) == 1 && !files[0].fixed {
			return Unknown // a second file is the output
		}
		return reader(name, args, "")
	case "npm", "pnpm", "yarn", "pip", "pip3", "uv", "cargo", "go", "gem", "apt", "brew":
		const writing = "install i ci add get remove uninstall update upgrade publish init build"
		if len(args) > 0 && among(args[0].text, writing) {
			return Writes
		}
	}
	return Unknown
}

// reader judges a program that only reads unless it is given one of the writing options.
func reader(name string, args arguments, writing string) Verdict {
	switch {
	case args.option(writing):
		return Writes
	case args.uncertain(), args.option(launchingOptions(name)):
		return Unknown
	}
	return Reads
}

// judgeSed counts sed as a reader only when it prints a range of lines, as in "sed -n 1,20p".
func judgeSed(args arguments) Verdict {
	if args.option("-i --in-place") {
		return Writes
	}
	if len(args) < 2 || args[0].text != "-n" || len(args.operands()) != len(args)-1 || args.uncertain() {
		return Unknown
	}
	if strings.TrimLeft(args[1].text, "0123456789,$") != "p" {
		return Unknown
	}
	return Reads
}

func judgeGit(args arguments) Verdict {
	for len(args) > 1 && among(args[0].text, "--no-pager -C") {
		if args[0].text == "-C" {
			if !args[1].fixed {
				return Unknown
			}
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || !args[0].fixed {
		return Unknown
	}
	switch sub, rest := args[0].text, args[1:]; {
	case among(sub, gitReaders):
		if launches("git", sub, rest) || rest.option("--ext-diff") {
			return Unknown
		}
		return reader("git", rest, "--output")
	case among(sub, "branch tag remote"):
		if !slices.ContainsFunc(rest, func(w word) bool {
			return !w.fixed || !among(w.text, "-a -r -v -vv -l --all --list --show-current")
		}) {
			return Reads
		}
	case among(sub, gitWriters):
		return Writes
	}
	return Unknown
}
