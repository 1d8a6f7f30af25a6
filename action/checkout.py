"""The files of a pull request's base commit, and what became of them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shell import run


class GitError(Exception):
    """What Git said when it failed."""


@dataclass
class Checkout:
    """Each name is a path from the top of the repository."""

    folder: Path
    # The name that the action was given for the config. The base may have no such file.
    config: str
    deleted: list[str] = field(default_factory=list)
    # From the old name to the new one.
    moved: dict[str, str] = field(default_factory=dict)

    def earlier_config(self) -> str | None:
        if (self.folder / self.config).exists():
            return self.config
        return next((old for old, new in self.moved.items() if new == self.config), None)

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            # A sparse checkout leaves out the folder that a config has moved from.
            git(self.folder, "checkout", "--ignore-skip-worktree-bits", "HEAD", "--", ".")
        return path


def git(folder: Path, *arguments: str) -> str:
    # The checkout may have kept no credentials.
    helper = "credential.helper=!gh auth git-credential"
    done = run("git", "-C", str(folder), "-c", helper, *arguments)
    if done.returncode != 0:
        raise GitError(done.stderr)
    return done.stdout.rstrip("\n")


def base_commit(top: Path, pull_request: dict[str, Any]) -> str:
    """The commit that GitHub merged the pull request into, which may be newer than the event's."""
    header = git(top, "cat-file", "commit", "HEAD").partition("\n\n")[0]
    parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    is_trial_merge = parents[1:] == [pull_request["head"]["sha"]]
    return str(parents[0] if is_trial_merge else pull_request["base"]["sha"])


@contextmanager
def check_out_base(config: Path, pull_request: dict[str, Any], folder: Path) -> Iterator[Checkout]:
    config = config.parent.resolve() / config.name
    # The pull request may have deleted the config's folder too.
    nearest = next(parent for parent in config.parents if parent.is_dir())
    top = Path(git(nearest, "rev-parse", "--show-toplevel")).resolve()
    commit = base_commit(top, pull_request)
    if run("git", "-C", str(top), "cat-file", "-e", commit).returncode != 0:
        git(top, "fetch", "--no-tags", "--depth=1", "origin", commit)

    checkout = Checkout(folder, config.relative_to(top).as_posix())
    options = ["-r", "-z", "--name-status", "--find-renames", "--diff-filter=DR"]
    fields = iter(git(top, "diff-tree", *options, commit, "HEAD").split("\0")[:-1])
    for status in fields:
        name = next(fields)
        if status == "D":
            checkout.deleted.append(name)
        else:
            checkout.moved[name] = next(fields)

    git(top, "worktree", "add", "--detach", str(folder), commit)
    try:
        yield checkout
    finally:
        run("git", "-C", str(top), "worktree", "remove", "--force", str(folder))
