#!/usr/bin/env python3
"""The `toolwire` command, for use in a checkout."""

import sys

from playground.cli import main

if __name__ == "__main__":
    sys.exit(main())
