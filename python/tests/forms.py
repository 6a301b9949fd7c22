"""Turns a command line into the call that a user would write for it."""

import re
import shlex

import wilks

_SHORT = {"-p": "--patch", "-x": "--x", "-y": "--y"}
_SWITCHES = {"--per-channel", "--power", "--global", "--histogram", "--overflow", "--underflow", "--categories"}
_REPEATED = {"signal", "background", "patch", "scale", "bounds", "fix", "set"}
_HISTOGRAMS = {"signal", "background", "data", "background_error", "third_moments"}


def _value(text):
    """A number, a list of numbers, or else the text."""
    try:
        numbers = [int(part) if re.fullmatch(r"-?\d+", part) else float(part) for part in text.split(",")]
    except ValueError:
        return text
    return numbers if len(numbers) > 1 else numbers[0]


def _parse(words):
    arguments, keywords = [], {}
    words = iter(words)
    for word in words:
        flag = _SHORT.get(word, word)
        if not flag.startswith("--"):
            arguments.append(word)
            continue
        name = flag[2:].replace("-", "_") + "_" * (flag in ("--global", "--from"))
        value = True if flag in _SWITCHES else _value(next(words))
        if name in _HISTOGRAMS and isinstance(value, (int, float)):
            value = [value]
        if name.endswith("_norm") and not isinstance(value, str):  # On the command line it is in per cent.
            value = f"{value}%"
        keywords[name] = [*keywords.get(name, []), value] if name in _REPEATED else value
    return arguments, keywords


def call(line):
    command, *words = shlex.split(line)
    arguments, keywords = _parse(words)
    if command in ("data", "simulate"):
        return getattr(getattr(wilks, command), arguments[0].replace("-", "_"))(*map(_value, arguments[1:]), **keywords)
    if command in ("dist", "propagate", "cuts", "inspect"):
        return getattr(wilks, command)(*arguments, **keywords)
    reading = {name: keywords.pop(name) for name in wilks._keywords.ModelKeywords.__annotations__ if name in keywords}
    if arguments:
        return getattr(wilks.load(*arguments, **reading), command)(**keywords)
    return getattr(wilks.histograms(reading.pop("signal", None), reading.pop("background", None), **reading), command)(**keywords)


def without_wording(value):
    """The JSON but for its sentences, which name keywords in Python and flags on the command line, and the names of inputs."""
    if isinstance(value, list):
        return [without_wording(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: len(item) if key == "notes" else without_wording(item) for key, item in value.items() if key != "method_reason"}
