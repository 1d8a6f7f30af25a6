"""Reads YAML files as PyYAML, a YAML 1.1 reader, does.

`read_yaml.py FILE` prints the file as JSON. `read_yaml.py --schema SCHEMA FILE...` prints the
name of each file that the JSON Schema refuses, and why.
"""

import json
import sys
from pathlib import Path

import jsonschema
import yaml


def function(loader: yaml.SafeLoader, name: str, node: yaml.Node) -> object:
    key = name if name == "Ref" else f"Fn::{name}"
    if isinstance(node, yaml.SequenceNode):
        return {key: loader.construct_sequence(node, deep=True)}
    if isinstance(node, yaml.MappingNode):
        return {key: loader.construct_mapping(node, deep=True)}
    return {key: node.value}


def read(path: str) -> object:
    return yaml.safe_load(Path(path).read_text(encoding="utf-8"))


def print_refusals(schema_path: str, paths: list[str]) -> None:
    schema = json.loads(Path(schema_path).read_text(encoding="utf-8"))
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in paths:
        # Through JSON, so that keys are text and dates are not objects.
        config = json.loads(json.dumps(read(path), default=str))
        error = jsonschema.exceptions.best_match(validator.iter_errors(config))
        if error is not None:
            print(f"{Path(path).name}: {error.json_path}: {error.message[:200]}")


def main() -> None:
    yaml.SafeLoader.add_multi_constructor("!", function)
    if sys.argv[1] == "--schema":
        print_refusals(sys.argv[2], sys.argv[3:])
    else:
        print(json.dumps(read(sys.argv[1])))


if __name__ == "__main__":
    main()
