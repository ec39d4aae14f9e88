package undo

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// A gitPart is what a name means to git. A repository is recorded as plain files, and these rules keep it sound.
type gitPart int

const (
	notGit     gitPart = iota
	gitState           // HEAD, branches, tags, the index, the stash and the logs, which go back together
	gitStock           // objects and what is known of remotes, which come back if they were deleted, and otherwise stay
	gitSetting         // hooks and configuration, which go back like any other file
)

// inRepository finds the git folder that a name is, or lies in. Submodules and worktrees count with their repository.
func inRepository(name string) (repository string, part gitPart) {
	if !strings.Contains(name, ".git") {
		return "", notGit
	}
	segments := strings.Split(name, "/")
	top := slices.Index(segments, ".git")
	if top < 0 {
		return "", notGit
	}
	return path.Join(segments[:top+1]...), partOf(segments[top+1:])
}

func partOf(segments []string) gitPart {
	for i := 0; i < len(segments); i++ {
		switch segments[i] {
		case "modules", "worktrees":
			i++ // The next segment is a name that people chose.
		case "objects", "lfs", "FETCH_HEAD", "shallow":
			return gitStock
		case "hooks", "config", "config.worktree", "commondir":
			return gitSetting
		case "info":
			if segments[len(segments)-1] == "refs" { // Git writes this list for plain web servers.
				return gitStock
			}
			return gitSetting
		case "refs":
			if i+1 < len(segments) && segments[i+1] == "remotes" {
				return gitStock
			}
			return gitState
		}
	}
	return gitState
}

// bareRepositoryOf finds a folder such as remote.git that a name lies in. Its name alone does
// not make it a repository, so its files count as any others, but go back only all together.
func bareRepositoryOf(name string) (top string) {
	for parent := range parents(name) {
		if strings.HasSuffix(parent, ".git") && path.Base(parent) != ".git" {
			top = parent
		}
	}
	return top
}

// isGitLock reports whether name is a lock of git's. One that came back would stop every git command.
func isGitLock(name string) bool {
	if !strings.HasSuffix(name, ".lock") {
		return false
	}
	_, part := inRepository(name)
	return part != notGit
}

// isImmutable reports whether a file is never written in place, so that a link is as good as a copy.
func isImmutable(name string) bool {
	_, part := inRepository(name)
	return part == gitStock && strings.Contains(name, "/objects/")
}

func isGitIndex(name string) bool {
	if !strings.HasSuffix(name, "/index") {
		return false
	}
	_, part := inRepository(name)
	return part == gitState
}

// sumOfStaged leaves out the times and sizes that "git status" refreshes. It is "" for an index that cannot be read.
func sumOfStaged(content io.Reader) string {
	var staged index.Index
	if index.NewDecoder(bufio.NewReader(content)).Decode(&staged) != nil {
		return ""
	}
	sum := sha256.New()
	for _, e := range staged.Entries {
		fmt.Fprintln(sum, e.Hash, e.Mode, e.Stage, e.IntentToAdd, e.SkipWorktree, e.Name)
	}
	return string(sum.Sum(nil))
}

// isHook reports whether name is a program that git runs. The samples that come with every repository are not.
func isHook(name string) bool {
	_, part := inRepository(name)
	return part == gitSetting && path.Base(path.Dir(name)) == "hooks" && !strings.HasSuffix(name, ".sample")
}

// steersGit reports whether a change to name can make git run a program later. A folder's name must end in a slash.
func steersGit(name string) bool {
	if repository, part := inRepository(name); part != notGit && name != repository {
		return part == gitSetting
	}
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool {
		return slices.Contains([]string{".git", ".githooks", ".husky", ".gitconfig", ".gitmodules"}, part)
	})
}
