package approval

import (
	"slices"
	"strings"
	"testing"
)

var verdicts = map[Verdict][]string{
	Reads: {
		"ls -la", "sort list.txt | head -n 5", "git log --oneline -5", "git -C sub --no-pager diff", "git branch -a",
		"/bin/cat a", "cd src && grep -rn 'a b' . 2>/dev/null | wc -l", "find . -name '*.go' -print",
		"sed -n '1,20p' a", "wc -l < a", "cat *.txt", `for f in *.go; do wc -l "$f"; done`, "echo $(date +%F)",
		"[ -f a ] && cat a", "uniq -c a", "ls 2>&1", "cat <<E\nx\nE", "date -Iseconds",
	},
	Writes: {
		"rm x", "/bin/rm x", `r"m" x`, `\rm x`, "ls; touch x", "echo a > b", "echo a >> b", "ls >& b", "ls &> b",
		"cat <> b", "ls > $f", "echo `rm x`", "sort -o a b", "sort -ro a b", "sort --out=a b", "find . -delete",
		"find . '-fprint' x", "git log --output=x", "git diff --outp x", "sed -i s/a/b/ f", "sed -ni p f", "git init x",
		"git -C x push", "curl example.test", "ls | tee x", "npm install", "tree -o x", "cat <<E\n$(rm x)\nE",
		"f() { rm x; }", "cat <(rm x)", "echo ${a:-$(rm x)}", "echo " + strings.Repeat("a", longestCommand),
	},
	Unknown: {
		"split list.txt marker", "python3 -c 'print(1)'", "./cat a", "/tmp/ls", "$cmd", "c?t a", "A=1 ls", "ls &",
		"cat() { ls; }; cat", "git -c core.pager=x log", "git branch new", "git grep -Ovi x", "find . -exec ls {} +",
		"sort $opt a", "sort {-o,a} b", "uniq a b", "sed -n '1w out' a", "sed -n 1p -e 'w x' a", "rg --pre x y",
		"env ls", "date 0101", "echo 'open", "ls\r", "while true; do ls; done",
	},
}

func TestVerdicts(t *testing.T) {
	for want, commands := range verdicts {
		for _, command := range commands {
			if got := ParseCommand(command).Verdict; got != want {
				t.Errorf("%.60q: verdict %d, want %d", command, got, want)
			}
		}
	}
}

func keys(command string) []string {
	var names []string
	for _, key := range ParseCommand(command).Keys {
		names = append(names, key.Name)
	}
	return names
}

func TestKeys(t *testing.T) {
	for command, want := range map[string]string{
		"git init first":                     "git init",
		`"git" 'ini'\t "a b"`:                "git init",
		"git --no-pager log":                 "git log",
		"git add *.go && git commit -m 'a;'": "git add,git commit",
		"git pull 2>&1 | tail -n 3":          "git pull,tail",
		"make >/dev/null || make test":       "make,make test",
		"mkdir a; mkdir -p b":                "mkdir",
		"npm run build \\\n --silent":        "npm run",
		"go test -run X ./...":               "go test",
		"git diff HEAD@{1} ~/x":              "git diff",
		"make test -j 4":                     "make test",
		"docker compose up -d":               "docker compose",
		"find . -executable":                 "find",
	} {
		if got := strings.Join(keys(command), ","); got != want {
			t.Errorf("%q: keys %q, want %q", command, got, want)
		}
	}
}

func TestWhatNoGrantCovers(t *testing.T) {
	for _, command := range []string{
		"", "git init $(ls)", "git init `ls`", "git init $HOME", "git init $((1))", "git init <(ls)", "git init > x",
		"git apply < x", "git apply <<E\nx\nE", "A=1 git init", "A=1; git init", "export A=1; git init", "git init &",
		"git() { ls; }; git init", "(git init)", "git -c a=b pull", "git -C x pull", "git --git-dir=x pull",
		"./git pull", "/usr/bin/git pull", "g*t pull", "git pu*", "git {pull,x}", "git pull --upload-pack=x",
		"git pull --upl x", "git pull --up{l,}=x", "git pull --u*", "git rebase -x ls", "git clone -c a=b x",
		"git config a b", "sh -c ls", "bash x", "python3.11 x.py", "Python x", "env ls", "xargs rm", "sudo ls",
		"timeout 1 ls", "eval ls", ". x", "ls | sh", "awk 1 a", "find . -exec rm {} +", "go run x.go",
		"go build -toolexec x", "go test --exec=x", "npm exec x", "docker run x", "tar -I x -cf a b",
		"printf -v PATH .; git init", "pacman -Rns x", "git init &>/dev/null rm x", "git init a\r#; rm x",
		`git init $'a\'; rm x; #'`, "git init # x \\\nrm x", "git init 'open", "git 'init x'", "make test deploy",
		"make test 'CC=rm x'", "make test -f other", "docker compose run app sh", "docker container exec app sh",
	} {
		if got := keys(command); got != nil {
			t.Errorf("%q has keys %q", command, got)
		}
	}
}

func FuzzParseCommand(f *testing.F) {
	for _, commands := range verdicts {
		for _, command := range commands {
			f.Add(command[:min(len(command), 100)])
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		parsed := ParseCommand(command)
		for _, key := range parsed.Keys {
			if again := keys(key.Name); !slices.Equal(again, []string{key.Name}) {
				t.Errorf("the key %q has keys %q", key.Name, again)
			}
		}
		// Nothing that follows a writer can hide it.
		after := ParseCommand("rm x\n" + command)
		if after.Verdict == Reads || after.Keys != nil && after.Keys[0].Name != "rm" {
			t.Errorf("rm is lost before %q: %+v", command, after)
		}
		// Nor can a command that grants may cover swallow the next.
		before := ParseCommand(command + "\n\nrm x")
		hasRm := slices.Contains(before.Keys, Grant{Scope: CommandScope, Name: "rm"})
		if parsed.Keys != nil && (before.Verdict == Reads || before.Keys != nil && !hasRm) {
			t.Errorf("rm is lost after %q: %+v", command, before)
		}
	})
}
