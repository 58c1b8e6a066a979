"""Digests of the files that a release freezes."""

import inspect
from hashlib import sha256
from pathlib import Path

from django.db.migrations.loader import MigrationLoader


def digest_of(path):
    # Git may check source out with Windows line ends.
    return sha256(path.read_text("utf-8").encode() if path.suffix == ".py" else path.read_bytes()).hexdigest()


def migration_digests():
    """By app label and name, which stay when an app moves."""
    return {
        f"{app}.{name}": digest_of(Path(inspect.getfile(type(migration))))
        for (app, name), migration in sorted(MigrationLoader(None).disk_migrations.items())
        if not migration.__module__.startswith("django.")
    }
