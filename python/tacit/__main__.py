"""The `tacit` command."""

import signal
import sys

from . import _core


def main() -> None:
    # Python ignores this signal, and a command that writes into a closed pipe should just end.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()
