"""Builds the engine into a wheel. Go's GOOS and GOARCH choose the platform."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_ROOT = Path(__file__).resolve().parents[2]

# The binary is static, so it suits any C library. macOS 12 is the oldest that Go supports.
_PLATFORMS = {
    "linux amd64": "manylinux_2_17_x86_64.manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux arm64": "manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin amd64": "macosx_12_0_x86_64",
    "darwin arm64": "macosx_12_0_arm64",
}


def _output(*command: str) -> str:
    return subprocess.run(command, cwd=_ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def version() -> str:
    """The checkout's tag, with the number of commits since and the last of them. Without a checkout it is 0."""
    if not (_ROOT / ".git").exists():
        return "0"
    described = _output("git", "describe", "--tags", "--match=v[0-9]*", "--long", "--always")
    tagged = re.fullmatch(r"v(.+)-(\d+)-g(\w+)", described)
    if not tagged:
        return f"0.dev{_output('git', 'rev-list', '--count', 'HEAD')}+g{described}"
    tag, commits, commit = tagged.groups()
    return tag if commits == "0" else f"{tag}.post{commits}+g{commit}"


class EngineHook(BuildHookInterface):  # type: ignore[type-arg]  # Its parameters differ between releases.
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError("building wilks from source needs Go, from https://go.dev/dl; a wheel needs none")
        platform = " ".join(_output("go", "env", "GOOS", "GOARCH").split())
        if platform not in _PLATFORMS:
            raise RuntimeError(f"wilks has no Python package for {platform}; it has one for {', '.join(_PLATFORMS)}")
        build_data.update(pure_python=False, tag=f"py3-none-{_PLATFORMS[platform]}")

        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            binary = str(_ROOT / "python/wilks/bin/wilks")
        else:
            binary = os.path.join(self._scratch.name, "wilks")
            build_data["force_include"][binary] = "wilks/bin/wilks"
        _output("env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/wilks")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
