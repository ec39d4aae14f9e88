package approval

import (
	"path"
	"regexp"
	"strings"

	"github.com/sayso/sayso/approval/place"
)

// senders can send anything to any host that their arguments name. A grant for
// one would let a page talk the model into posting the workspace to a stranger.
const senders = `
	curl wget http https httpie xh aria2c yt-dlp lynx w3m grpcurl websocat
	ssh scp sftp rsync rclone ftp lftp telnet nc ncat netcat socat mail mailx sendmail mutt
	ping dig nslookup host whois traceroute mtr nmap`

// outsiders work on a service, or on the machine beyond the workspace.
const outsiders = `
	gh glab aws gcloud az kubectl helm docker podman apt apt-get dnf yum apk brew uvx pipx
	sudo doas su mount umount reboot shutdown systemctl pkill killall ps top pgrep lsof ss netstat`

// reaches reports whether a call is known to need the network, /proc or the home folder.
// It only spares a run that would fail: whatever it misses, the kernel refuses.
func reaches(program string, args arguments) bool {
	name := path.Base(program)
	if among(name, senders) || among(name, outsiders) {
		return true
	}
	operands := args.operands()
	if name == "git" {
		operands = skipGitOptions(args)
	}
	if len(operands) == 0 {
		return name == "df" || name == "yarn" && len(args) == 0 // df finds the disks in /proc
	}
	sub, rest := operands[0].text, operands[1:]
	then := func(list string) bool { return len(rest) > 0 && among(rest[0].text, list) }
	switch strings.TrimRight(name, "0123456789.") {
	case "git":
		return among(sub, "clone fetch pull push ls-remote") || among(sub, "submodule remote") && then("update")
	case "go":
		return among(sub, "get install") || sub == "mod" && then("download")
	case "npm", "pnpm", "yarn", "bun":
		return among(sub, "install i ci add update upgrade outdated audit view publish dlx create")
	case "python":
		return args.option("-m") && sub == "pip" && reaches(sub, rest)
	case "uv":
		return sub == "pip" && reaches(sub, rest) || among(sub, "add sync lock publish")
	case "pip", "poetry", "cargo", "gem", "bundle", "composer":
		return among(sub, "install download add require update fetch publish")
	}
	return false
}

// skipGitOptions returns the arguments from git's subcommand on.
func skipGitOptions(args arguments) arguments {
	for len(args) > 0 && strings.HasPrefix(args[0].text, "-") {
		if among(args[0].text, "-C -c") && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// sends reports whether a command key is too wide to offer, because its arguments choose a host.
func sends(key string) bool {
	program, _, _ := strings.Cut(key, " ")
	return among(strings.ToLower(program), senders) || key == "openssl s_client" || key == "gh api" || key == "glab api"
}

// remoteSpec matches the start of [user@]host:path, as git, scp and rsync take it.
var remoteSpec = regexp.MustCompile(`^(?:[^@/:\s]+@)?([A-Za-z0-9][\w.-]*)(:|$)`)

// wholeURL matches a word that is a URL, or that sets something to one.
var wholeURL = regexp.MustCompile(`(?s)^(?:[\w-]+=)?([A-Za-z][\w+.-]*://.+)`)

// hosts returns the URLs and hosts that the call's words name.
func (k call) hosts() (found []place.Place) {
	name, operands := path.Base(k.program), k.args.operands()
	if name == "git" {
		if operands = skipGitOptions(k.args).operands(); len(operands) > 0 && among(operands[0].text, "commit tag") {
			return nil // A link in a message goes nowhere.
		}
	}
	for _, w := range k.args {
		// A program takes all of the word for the URL, also past a character that would end it in prose.
		if url := wholeURL.FindStringSubmatch(w.text); url != nil && !strings.HasPrefix(url[1], "file:") {
			found = place.Add(found, place.Place{Kind: place.URL, Name: url[1]})
		} else {
			found = place.Add(found, urlsIn(w.text)...)
		}
	}
	addsRemote := name == "git" && len(operands) > 0 && operands[0].text == "remote"
	if !addsRemote && !reaches(k.program, k.args) {
		return found
	}
	for i, w := range k.args {
		text := w.text
		if strings.HasPrefix(text, "-") {
			_, text, _ = strings.Cut(text, "=")
		}
		remote := remoteSpec.FindStringSubmatch(text)
		// To git, a word with a colon is a host only where it takes a repository. After that it names two branches.
		inOption := text != w.text || i > 0 && strings.HasPrefix(k.args[i-1].text, "-")
		takesRemote := among(name, "ssh scp sftp rsync") || addsRemote ||
			name == "git" && (inOption || len(operands) > 1 && w == operands[1])
		isProxy := strings.HasPrefix(w.text, "--proxy=") || i > 0 && k.args[i-1].text == "--proxy"
		isLogin := name == "ssh" && len(operands) > 0 && w == operands[0]
		switch p, isAddress := place.Address(text); {
		case strings.Contains(text, "://"), text == "":
		case isAddress:
			found = place.Add(found, p)
		case remote == nil:
		case takesRemote && (remote[2] == ":" || strings.Contains(text, "@")), isLogin, isProxy,
			remote[2] == ":" && among(remote[1], "github gitlab bitbucket gist"):
			found = place.Add(found, place.Place{Kind: place.Host, Name: remote[1]})
		default: // As in git@example.com:repository.
			if _, isAddress := place.Address(remote[1] + "/"); isAddress && remote[2] == ":" {
				found = place.Add(found, place.Place{Kind: place.Host, Name: remote[1]})
			}
		}
	}
	return found
}

// urlsIn returns the URLs in a text that are written with their scheme.
func urlsIn(text string) (urls []place.Place) {
	for _, p := range place.InText(text) {
		if p.Mentioned = false; p.Kind == place.URL && strings.Contains(p.Name, "://") {
			urls = append(urls, p)
		}
	}
	return urls
}
