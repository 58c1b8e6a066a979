"""The product's settings, kept away from the user's own data folder and keys."""

import atexit
import os
import shutil
import tempfile

from translators.providers import PROVIDERS

_folder = tempfile.mkdtemp(prefix="toolwire-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
_keys = {name for provider in PROVIDERS.values() for name in provider.key_variables}
for _name in [name for name in os.environ if name in _keys or name.startswith("TOOLWIRE_")]:
    del os.environ[_name]
os.environ |= {"TOOLWIRE_DATA_DIR": _folder, "TOOLWIRE_SIMULATOR_PACE": "0"}

from playground.settings import *  # noqa: E402, F403
from playground.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # The engine's threads need a real file: a shared in-memory database locks whole tables.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
