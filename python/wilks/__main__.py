"""Runs the command line, as ``python -m wilks``."""

import os
import sys

from ._engine import executable

os.execv(executable(), ["wilks", *sys.argv[1:]])
