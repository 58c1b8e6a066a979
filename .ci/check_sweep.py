"""Fails unless the sweep of recorded traffic agrees with the providers. The sweep itself only counts."""

import json
import sys
from pathlib import Path

MUST_BE_ZERO = ("false_alarms", "silent_changes", "silent_losses", "rerun_errors", "exceptions")

counts = json.loads(Path(sys.argv[1]).read_text().splitlines()[-1])
if wrong := [f"{counts[name]} {name}" for name in MUST_BE_ZERO if counts[name]]:
    sys.exit(f"The sweep found {', '.join(wrong)}.")
