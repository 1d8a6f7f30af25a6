"""Reads the action's inputs, and runs programs with them."""

import os
import subprocess


def run(*command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", errors="replace"
    )


def lines(input_name: str) -> list[str]:
    return [line.strip() for line in os.environ[input_name].splitlines() if line.strip()]


def flags(flag: str, values: list[str]) -> list[str]:
    """Each value is joined to its flag, so that none can pass for another flag."""
    return [f"{flag}={value}" for value in values]
