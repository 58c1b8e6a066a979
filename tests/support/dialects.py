"""Groups of dialects, taken from the registry."""

from playground.base.limits import MAX_LANES
from translators.registry import DIALECTS, sdk_writer_of

WITH_SDK = [dialect.id for dialect in DIALECTS.values() if sdk_writer_of(dialect)]
# Every dialect once, in groups that fit the lanes of one session.
LANEFULS = [list(DIALECTS)[start : start + MAX_LANES] for start in range(0, len(DIALECTS), MAX_LANES)]
