#!python
"""The command ``wilks``. It finds the package without importing it, since NumPy takes longer to load than most commands take to run."""

import importlib.util
import os
import sys

package = importlib.util.find_spec("wilks")
assert package and package.origin
os.execv(os.path.join(os.path.dirname(package.origin), "bin", "wilks"), sys.argv)
