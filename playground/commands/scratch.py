"""A database that lasts for one command, which then neither touches nor depends on the user's server."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

_SERVER_VARIABLES = ("DATABASE_URL", "REDIS_URL", "TOOLWIRE_PUBLIC_URL", "TOOLWIRE_HOST")


@contextmanager
def scratch_database() -> Iterator[None]:
    """Models can be imported inside."""
    import django
    from django.core.management import call_command

    from playground.connections.outbound import check_outbound_settings

    # A cancelled job ends as on Ctrl+C, so that its folder is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="toolwire-", ignore_cleanup_errors=True) as folder:
        for name in _SERVER_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(TOOLWIRE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="playground.settings")
        django.setup()
        check_outbound_settings()
        call_command("migrate", verbosity=0, skip_checks=True)
        yield
