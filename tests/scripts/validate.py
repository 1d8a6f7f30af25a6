"""Prints one line for each error that cloudformation-validate finds in the given templates."""

import sys

from cloudformation_validate import CompositeEngine


def main() -> None:
    engine = CompositeEngine()
    for path in sys.argv[1:]:
        for found in engine.validate_template(path).diagnostics:
            if found.severity.name in ("ERROR", "FATAL"):
                message = found.message.replace("\n", " ")
                print(f"{path}:{found.start_line}: {found.rule_id} {message}")


if __name__ == "__main__":
    main()
