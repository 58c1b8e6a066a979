"""Groups of dialects, taken from the registry."""

from translators.registry import DIALECTS, sdk_writer_of

WITH_SDK = [dialect.id for dialect in DIALECTS.values() if sdk_writer_of(dialect)]
