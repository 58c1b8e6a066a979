"""Fails unless branch coverage is above the floor. coverage.py's own `fail_under` mixes in statements."""

import json
import sys
from pathlib import Path

FLOOR = 0.9

totals = json.loads(Path(sys.argv[1]).read_text())["totals"]
share = totals["covered_branches"] / totals["num_branches"]
print(f"Branch coverage of translators: {share:.1%}. It must be above {FLOOR:.0%}.")
sys.exit(share <= FLOOR)
