package undo

import (
	"strings"
	"testing"
)

const (
	gitIsBack  = "Git's commits, branches, index and stash are back as they were."
	wasPushed  = "Git's commits and branches stay, as the commits were pushed."
	wouldBreak = "Git's commits and branches stay, as git has been used since in a way that going back would break."
)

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
	return d.sh("git fsck --no-dangling --no-progress; git status -sb; " +
		"git log --branches --tags --format='%s%d'; git stash list; cat a")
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
		"git worktree add -q wt -b feature",
		"git reset -q --hard origin/main; git stash clear; git branch -qD side; " +
			"git reflog expire --expire=now --all; git gc -q --prune=now",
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
	for _, c := range []struct{ inTask, since, want string }{
		{"git push -q", "", wasPushed},
		{"git push -q; git commit -q --allow-empty -m more", "", wasPushed},
		{"", "git push -q", wasPushed},
		{"", "git commit -q --allow-empty -m mine", worked},
		{"", "git branch mine", worked},
		{"", "echo c > c; git add c", worked},
		{"", "git gc -q", wouldBreak},
		{"git push -q; git gc -q", "", wasPushed},
	} {
		t.Run(c.inTask+"|"+c.since, func(t *testing.T) {
			t.Parallel()
			d := newRepository(t)
			d.run("echo 4 >> a; git commit -qam task;" + c.inTask)
			d.sh(c.since)
			log := d.sh("git log --all --oneline | sort")
			d.equal(d.undo().Text, "Restored a.\n"+c.want)
			d.equal(d.sh("git fsck --no-dangling --no-progress; git log --all --oneline | sort"), log)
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
	d.equal(d.undo().Text,
		"Removed what was new: .git/hooks/pre-push.\nChanged since by someone else, so those changes stay: .git/.")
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

func TestGitIsLeftSoundWhereGoingBackWouldBreakIt(t *testing.T) {
	for _, c := range []struct{ before, task, since, want string }{
		{"", "git branch x", "git gc -q", wouldBreak},
		{"", "git stash drop -q", "git prune", wouldBreak},
		{"", "git branch feature", "git switch -q feature", wouldBreak},
		{"git switch -qc f; git commit -qm f; git switch -q main", "git merge -q f; git push -q", "", wasPushed},
		{"git switch -qc f; git commit -qm f; git switch -q main", "git merge -q f",
			"sleep 0.02; git push -q", wasPushed},
	} {
		t.Run(c.task+"|"+c.since, func(t *testing.T) {
			t.Parallel()
			d := newRepository(t)
			d.sh(c.before)
			d.run(c.task)
			d.sh(c.since)
			const refs = "git fsck --no-dangling --no-progress; git for-each-ref"
			want := d.sh(refs)
			if o := d.force(d.undo(), ForceChanged); !strings.HasSuffix(o.Text, c.want) || o.Changed {
				t.Errorf("%+v", o)
			}
			d.equal(d.sh(refs), want)
		})
	}
}

func TestALinkedPackSurvivesGitSettingItsTime(t *testing.T) {
	d := newDesk(t, tree{"a": "1\n", "noise": noise(1, 2000)})
	d.withoutCopies()
	d.store.limits.copies = 2 << 20
	d.sh("git init -q -b main; git add .; git commit -qm one; git gc -q; touch -d 2020-01-01 .git/objects/pack/*")
	before := d.gitState()
	d.run("cp a b; git add b")
	d.run("rm -rf .git")
	d.undo()
	d.equal(d.gitState(), before)
}

func TestAShallowFetchStaysWhole(t *testing.T) {
	d := newDesk(t, nil)
	const commit = "git -C ../up commit -q --allow-empty -m more;"
	d.sh("git init -q -b main ../up;" + commit + commit +
		"git clone -q --depth 1 file://$PWD/../up .;" + commit + commit)
	d.run("git fetch -q --depth 1; git branch x")
	d.undo()
	d.equal(d.sh("git fsck --no-dangling --no-progress; git log --format=%s origin/main; git branch"), "more\n* main")
}

func TestAWorktreeThatIsInUseStaysWhole(t *testing.T) {
	d := newRepository(t)
	d.run("git worktree add -q wt -b feature")
	d.sh("git -C wt commit -q --allow-empty -m mine")
	d.undo()
	d.equal(d.sh("git -C wt status -sb; git -C wt log -1 --format=%s"), "## feature\nmine")
}

func TestAnAddedSubmoduleGoesWhole(t *testing.T) {
	const add = "git -c protocol.file.allow=always submodule add -q -b main $PWD/../remote lib"
	d := newRepository(t)
	before := d.gitState()
	d.run(add)
	d.undo()
	d.equal(d.gitState(), before)
	d.sh(add)
}

func TestARepositoryInTheWorkspaceKeepsWhatWasPushedToIt(t *testing.T) {
	d := newRepository(t)
	d.sh("git init -q --bare backup.git; git remote add backup backup.git; git push -q backup main")
	d.run("git commit -qm task; git push -q backup main")
	d.undo()
	d.equal(d.sh("git log -1 --format=%s; git -C backup.git log -1 --format=%s main"), "task\ntask")
}

func TestAFolderIsNoRepositoryByItsNameAlone(t *testing.T) {
	d := newDesk(t, tree{"site.git/Cargo.lock": "old", "site.git/objects/cube.obj": "old"})
	before := d.state()
	d.run("cd site.git; rm Cargo.lock; echo new > objects/cube.obj")
	d.equal(d.undo().Text, "Restored site.git/Cargo.lock and site.git/objects/cube.obj.")
	d.equal(d.state(), before)
}

func TestARepositoryThatNeedsBothButtonsGetsThere(t *testing.T) {
	d := newRepository(t)
	before := d.sh("git log --oneline")
	d.run("git tag t")
	done := d.store.Beside(t.Context(), d.dir)
	d.run("git commit -qm task")
	done()
	d.sh("git tag -f t")
	d.force(d.force(d.undo(), ForceChanged), ForceUnsure)
	d.equal(d.sh("git log --oneline; git tag"), before)
}
