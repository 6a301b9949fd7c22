"""Prints acceptance cases, with the reference values that corrections.json shows to be wrong replaced.

Tolerances stay as they are. Each correction says why, and which peer gave the new value.
"""
import json
import pathlib
import sys


def main(suites: list[str]) -> None:
    listed = json.loads(pathlib.Path(__file__).with_name("corrections.json").read_text())
    corrections: dict[str, dict[str, object]] = {entry["args"]: entry["values"] for entry in listed}
    for suite in suites:
        for line in pathlib.Path(suite).read_text().splitlines():
            case = json.loads(line)
            for key, value in corrections.get(case["args"], {}).items():
                print(f"corrected reference: {key} of `{case['args']}`", file=sys.stderr)
                case["expect"][key]["value"] = value
            print(json.dumps(case))


main(sys.argv[1:])
