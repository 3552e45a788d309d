#!python
"""The wheel's `adjoin` command: it starts the program that auditwheel put beside the package.

auditwheel's own launcher looks only in the interpreter's site-packages, and so fails after
`pip install --user` or `--target`.
"""

import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("adjoin")
if not package or not package.origin:
    sys.exit(f"adjoin: {sys.executable} cannot find the package that this command came with")

# Python ignores these, and the program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(os.path.dirname(package.origin) + ".scripts/adjoin", sys.argv)
