"""Checks a config and, on a pull request, posts how it differs from that of the base commit."""

import hashlib
import json
import os
import re
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from base import Assembly, NoBase, joined, predecessors
from checkout import Checkout, GitError, check_out_base
from shell import flags, lines, run

# `eksynth diff` leaves 1,024 of a comment's 65,536 characters for what is added here.
MAX_SPAN = 200
MAX_LOG = 8_000

CHANGES_EXIT_CODE = 3


@dataclass
class Review:
    markdown: str
    has_failed: bool = False
    # Without news, an earlier comment is brought up to date, but no new one is made.
    has_news: bool = True


def allowed_codes() -> list[str]:
    return flags("--allow", lines("INPUT_ALLOW"))


def code_block(log: str) -> str:
    return textwrap.indent(log, "    ")[:MAX_LOG] + "\n"


def code_span(text: str) -> str:
    return "`" + re.sub(r"[`\s]", " ", text)[:MAX_SPAN] + "`"


def without_diff(cause: NoBase) -> Review:
    """Nothing shows what such a pull request destroys, so it passes only on the user's word."""
    is_accepted = lines("INPUT_ALLOW_NO_DIFF") == ["true"]
    advice = "" if is_accepted else " To accept it unchecked for losses, set `allow-no-diff: true`."
    level = "warning" if is_accepted else "error"
    print(f"::{level}::There is no diff, since the base's config does not synthesize.{advice}")
    words = "The base's config does not synthesize, so **there is no diff**."
    return Review(f"{words}{advice}\n\n{code_block(str(cause))}", has_failed=not is_accepted)


def check(source: list[str]) -> int:
    checked = run("eksynth", "check", "--message-format=github", *source)
    print(checked.stdout, checked.stderr, sep="", end="")
    return checked.returncode


def failed_check(source: list[str]) -> Review:
    errors = run("eksynth", "check", *source)
    log = code_block(errors.stdout + errors.stderr)
    return Review(f"The check failed, so there is no diff.\n\n{log}", has_failed=True)


def compare(config: Path, source: list[str], checkout: Checkout, scratch: Path) -> Review:
    earlier = predecessors(config, checkout, scratch)
    against = joined(list(earlier.values()), scratch)
    preface = ""
    if not config.exists():
        preface = "**The pull request deletes this config.**\n\n"
        source = [f"--app={Assembly.empty(scratch).folder}", *allowed_codes()]
    elif earlier.keys() - {checkout.config}:
        preface = f"Compared with {code_span(', '.join(earlier))} of the base commit.\n\n"

    options = ["--format=markdown", "--exit-code", f"--against={against.folder}"]
    losses = flags("--allow-destroy", lines("INPUT_ALLOW_DESTROY"))
    diff = run("eksynth", "diff", *options, *source, *losses)
    print(diff.stderr, end="")
    return Review(
        preface + (diff.stdout or f"The diff failed.\n\n{code_block(diff.stderr)}"),
        has_failed=diff.returncode not in (0, CHANGES_EXIT_CODE),
        has_news=diff.returncode != 0,
    )


def review_absence(config: Path, source: list[str], checkout: Checkout, scratch: Path) -> Review:
    """For a config that is not in the workspace."""
    if checkout.config in checkout.deleted:
        return compare(config, source, checkout, scratch)
    if checkout.config in checkout.moved:
        new_name = code_span(checkout.moved[checkout.config])
        words = f"The pull request moves this config to {new_name}. Name that file in `config`."
        print(f"::error::{words.replace('%', '%25')}")
        return Review(f"{words}\n", has_failed=True)
    check(source)
    return failed_check(source)


def review_pull_request(config: Path, source: list[str], pull_request: dict[str, Any]) -> Review:
    if config.exists() and check(source) != 0:
        return failed_check(source)
    judge = compare if config.exists() else review_absence
    try:
        with (
            tempfile.TemporaryDirectory(prefix="eksynth-") as scratch,
            check_out_base(config, pull_request, Path(scratch, "base")) as checkout,
        ):
            return judge(config, source, checkout, Path(scratch))
    except GitError as cause:
        print(cause)
        return Review(f"The base commit cannot be read.\n\n{code_block(str(cause))}", True)
    except NoBase as cause:
        return without_diff(cause)


def comment(number: int, marker: str, body: str, has_news: bool) -> bool:
    """Writes or rewrites the comment that starts with `marker`, and says whether that worked."""
    repository = os.environ["GITHUB_REPOSITORY"]
    listing = run("gh", "pr", "view", str(number), "--repo", repository, "--json", "comments")
    if listing.returncode != 0:
        print(listing.stderr, end="")
        return False
    # Anybody can write a comment that starts with the marker.
    own = [
        earlier["url"].rpartition("#issuecomment-")[2]
        for earlier in json.loads(listing.stdout)["comments"]
        if earlier["viewerDidAuthor"] and earlier["body"].startswith(marker)
    ]
    if own:
        method, path = "PATCH", f"repos/{repository}/issues/comments/{own[-1]}"
    elif has_news:
        method, path = "POST", f"repos/{repository}/issues/{number}/comments"
    else:
        return True
    request = json.dumps({"body": body})
    written = run("gh", "api", "--method", method, path, "--input", "-", stdin=request)
    print(written.stderr, end="")
    return written.returncode == 0


def publish(review: Review, config: Path, number: int) -> None:
    title = " ".join([config.as_posix(), *lines("INPUT_VARS")])
    marker = f"<!-- eksynth {hashlib.sha256(title.encode()).hexdigest()[:16]} -->"
    body = f"{marker}\n**eksynth** {code_span(title)}\n\n{review.markdown}"
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(body)
    if not comment(number, marker, body, review.has_news):
        print(
            "::notice::The diff is in the job's summary only. A comment needs the permission "
            "`pull-requests: write`, which a pull request from a fork does not get."
        )


def main() -> int:
    config = Path(os.environ["INPUT_CONFIG"])
    source = [f"--file={config}", *flags("--var", lines("INPUT_VARS")), *allowed_codes()]
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8"))
    pull_request = event.get("pull_request")
    if pull_request is None:
        return check(source)
    review = review_pull_request(config, source, pull_request)
    publish(review, config, pull_request["number"])
    return 1 if review.has_failed else 0


if __name__ == "__main__":
    sys.exit(main())
