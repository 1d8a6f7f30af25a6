"""Finds and synthesizes the stacks of the base commit that a config must be compared with."""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checkout import Checkout
from shell import flags, lines, run

STACK = "aws:cloudformation:stack"
SECTIONS = ["clusters", "vpcs", "stacks"]


class NoBase(Exception):
    """Why the base commit gives nothing to compare with."""


@dataclass
class Assembly:
    folder: Path

    @staticmethod
    def empty(scratch: Path) -> "Assembly":
        assembly = Assembly(Path(tempfile.mkdtemp(dir=scratch)))
        assembly.write_manifest({"version": "36.0.0", "artifacts": {}})
        return assembly

    def manifest(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "manifest.json").read_text(encoding="utf-8")))

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        (self.folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")

    def stacks(self) -> dict[str, Any]:
        artifacts = self.manifest()["artifacts"].items()
        return {name: artifact for name, artifact in artifacts if artifact["type"] == STACK}

    def places(self) -> set[tuple[str, str]]:
        """The name of each stack, with its account and region."""
        return {(name, stack["environment"]) for name, stack in self.stacks().items()}

    def absorb(self, other: "Assembly") -> None:
        manifest = self.manifest()
        for name, stack in other.stacks().items():
            if name in self.stacks():
                raise NoBase(f"Several configs that this one replaces have the stack `{name}`.")
            manifest["artifacts"][name] = stack
            shutil.copy(other.folder / stack["properties"]["templateFile"], self.folder)
        self.write_manifest(manifest)


def synthesize(config: Path, scratch: Path) -> Assembly:
    # A variable that the pull request adds is an error in the base.
    known = [pair for pair in lines("INPUT_VARS") if has_variable(config, pair)]
    source = [f"--file={config}", *flags("--var", known)]
    # The pull request may be the one that mends the base's errors.
    codes = {found["code"] for found in diagnostics(*source)}
    folder = tempfile.mkdtemp(dir=scratch)
    synth = run("eksynth", "synth", f"--output={folder}", *source, *flags("--allow", [*codes]))
    if synth.returncode != 0:
        raise NoBase(synth.stderr)
    return Assembly(Path(folder))


def diagnostics(*source: str) -> list[dict[str, Any]]:
    printed = run("eksynth", "check", "--message-format=json", *source).stdout
    return [json.loads(line) for line in printed.split("\n") if line]


def has_variable(config: Path, pair: str) -> bool:
    """An unknown variable has a line if the config uses it, and none if `--var` sets it."""
    return not any(
        found["code"] == "unknown-variable" and found["line"] is None
        for found in diagnostics(f"--file={config}", f"--var={pair}")
    )


def has_any_key(file: Path, keys: list[str]) -> bool:
    text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    return any(re.search(rf"(?<![\w-]){re.escape(key)}[\"']?\s*:", text) for key in keys)


def deleted_configs(checkout: Checkout, wanted: list[str], scratch: Path) -> dict[str, Assembly]:
    """Other tools' files have such sections too, so one may fail unless it has a wanted stack."""
    found = {}
    for name in checkout.deleted:
        if name.endswith((".yaml", ".yml", ".json")) and has_any_key(checkout.file(name), SECTIONS):
            try:
                found[name] = synthesize(checkout.file(name), scratch)
            except NoBase:
                if has_any_key(checkout.file(name), wanted):
                    raise
    return found


def predecessors(config: Path, checkout: Checkout, scratch: Path) -> dict[str, Assembly]:
    """The configs of the base that this one stands for, by their names there."""
    earlier = checkout.earlier_config()
    found = {earlier: synthesize(checkout.file(earlier), scratch)} if earlier else {}
    if not checkout.deleted or not config.exists():
        return found

    # Git sees no move in a file that is mostly rewritten, or merged into another.
    new = synthesize(config, scratch).places()
    new.difference_update(*(assembly.places() for assembly in found.values()))
    if not new:
        return found
    deleted = deleted_configs(checkout, [name for name, _ in new], scratch)
    found |= {name: assembly for name, assembly in deleted.items() if assembly.places() & new}
    # A new config that shares no stack with the deleted ones may still have taken their place.
    return found or deleted


def joined(assemblies: list[Assembly], scratch: Path) -> Assembly:
    first, *others = assemblies or [Assembly.empty(scratch)]
    for other in others:
        first.absorb(other)
    return first
