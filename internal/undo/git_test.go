package undo

import (
	"strings"
	"testing"
)

const gitIsBack = "Git's commits, branches, index and stash are back as they were."

// newRepository has a pushed commit, one that is not, a second branch, a stash and a staged file.
func newRepository(t *testing.T) *desk {
	d := newDesk(t, tree{"a": "1\n"})
	d.sh(`git init -q --bare ../remote; git init -q -b main; git remote add origin ../remote
		git add a; git commit -qm pushed; git push -qu origin main
		echo 2 >> a; git commit -qam unpushed; git branch side
		echo 3 >> a; git stash -q; echo b > b; git add b`)
	return d
}

// gitState is all that people see of a repository. It fails if the repository is broken.
func (d *desk) gitState() string {
	d.Helper()
	return d.sh("git fsck --no-dangling --no-progress; git status -sb; git log --branches --tags --format='%s%d'; git stash list; cat a")
}

func TestGitGoesBackAndForth(t *testing.T) {
	for _, script := range []string{
		"echo 4 >> a; git commit -qam task",
		"git commit -q --amend -m amended",
		"git checkout -qb feature; git commit -qm task; git tag v1",
		"git branch -qD side",
		"git stash drop -q",
		"git reset -q --hard origin/main",
		"git reset -q",
		"git reset -q --hard origin/main; git stash clear; git branch -qD side; git reflog expire --expire=now --all; git gc -q --prune=now",
		"rm -rf .git; git init -q -b other; git commit -q --allow-empty -m new",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			d := newRepository(t)
			before := d.gitState()
			d.run(script)
			after := d.gitState() // This refreshes the index, as an editor would.
			if text := d.undo().Text; !strings.Contains(text, gitIsBack) {
				t.Error(text)
			}
			d.equal(d.gitState(), before)
			d.redo()
			d.equal(d.gitState(), after)
		})
	}
}

func TestADeletedRepositoryComesBack(t *testing.T) {
	d := newRepository(t)
	before := d.gitState()
	d.run("rm -rf .git")
	d.equal(d.summary(), "Deleted .git/")
	d.equal(d.undo().Text, "Restored .git/.")
	d.equal(d.gitState(), before)
	d.equal(d.redo().Text, "Removed again: .git/.")
}

func TestRedoBringsBackCommitsThatGitHasPruned(t *testing.T) {
	d := newRepository(t)
	d.run("git commit -qm task")
	after := d.gitState()
	d.undo()
	d.sh("git prune")
	d.redo()
	d.equal(d.gitState(), after)
}

func TestCommitsThatOthersDependOnStay(t *testing.T) {
	const worked = "Git's commits and branches stay, as someone has worked on them since."
	const wasPushed = "Git's commits and branches stay, as the commits were pushed."
	for _, c := range []struct{ inTask, since, want string }{
		{"git push -q", "", wasPushed},
		{"git push -q; git commit -q --allow-empty -m more", "", wasPushed},
		{"", "git push -q", wasPushed},
		{"", "git commit -q --allow-empty -m mine", worked},
		{"", "git branch mine", worked},
		{"", "echo c > c; git add c", worked},
		{"", "git gc -q", worked},
	} {
		t.Run(c.inTask+"|"+c.since, func(t *testing.T) {
			t.Parallel()
			d := newRepository(t)
			d.run("echo 4 >> a; git commit -qam task;" + c.inTask)
			d.sh(c.since)
			log := d.sh("git log --all --oneline")
			d.equal(d.undo().Text, "Restored a.\n"+c.want)
			d.equal(d.sh("git fsck --no-dangling --no-progress; git log --all --oneline"), log)
		})
	}
}

func TestAnotherPushDoesNotKeepACommit(t *testing.T) {
	d := newRepository(t)
	d.run("git commit -qm task")
	d.sh("git push -q origin side")
	d.equal(d.undo().Text, gitIsBack)
	d.equal(d.sh("git log -1 --format=%s; git log -1 --format=%s origin/side"), "unpushed\nunpushed")
}

func TestAPersonsCommitBetweenTwoCommandsStays(t *testing.T) {
	d := newRepository(t)
	d.run("git commit -qm first")
	d.sh("git commit -q --allow-empty -m mine")
	d.run("git commit -q --allow-empty -m second")
	d.undo()
	d.equal(d.sh("git status --porcelain; git log -2 --format=%s"), "mine\nfirst")
}

func TestLookingAndFetchingAreNoTask(t *testing.T) {
	d := newRepository(t)
	d.sh("git clone -q -b main ../remote ../clone; cd ../clone; git commit -q --allow-empty -m theirs; git push -q")
	d.run("touch a b; git status; git fetch -q")
	d.nothingToUndo()
}

func TestANewRepositoryGoesUnlessItIsInUse(t *testing.T) {
	const setUp = "git init -q; git add a; git commit -qm first; echo run > .git/hooks/pre-push"
	d := newDesk(t, tree{"a": "1"})
	before := d.state()
	d.run(setUp)
	d.equal(d.summary(), "Added .git/hooks/pre-push (+1)\n"+
		"⚠️ Git hooks or configuration changed, which can run programs later: .git/config and .git/hooks/pre-push.")
	d.undo()
	d.equal(d.state(), before)

	d.next()
	d.run(setUp)
	d.sh("git commit -q --allow-empty -m mine")
	d.equal(d.undo().Text, "Removed what was new: .git/hooks/pre-push.\nChanged since by someone else, so those changes stay: .git/.")
	d.equal(d.sh("git fsck --no-progress; git log --format=%s"), "mine\nfirst")
}

func TestHooksAndConfigurationGoBackEvenIfCommitsStay(t *testing.T) {
	d := newRepository(t)
	d.run("git config core.pager evil; echo run > .git/hooks/pre-commit; git commit -qm task; git push -q")
	if text := d.summary(); !strings.HasSuffix(text, "later: .git/config and .git/hooks/pre-commit.") {
		t.Error(text)
	}
	d.undo()
	d.equal(d.sh("git config core.pager || true")+d.read(".git/hooks/pre-commit"), "")
}
