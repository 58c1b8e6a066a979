"""Django's settings, fed by the environment. The defaults run from a fresh clone. See docs/settings.md."""

from pathlib import Path
from typing import Any

import dj_database_url

from playground import environment as env
from translators.limits import MAX_IMPORT_BYTES

DATA_DIR = env.open_data_dir()
SECRET_KEY = env.read_text("TOOLWIRE_SECRET_KEY") or env.load_secret(DATA_DIR)
DEBUG = False

TEAM_MODE = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", env.read_text("TOOLWIRE_HOST", "localhost")]

PROVIDER_STALL_TIMEOUT_S = env.read_number("TOOLWIRE_STALL_TIMEOUT", 180, minimum=0.1)
PROVIDER_TOTAL_TIMEOUT_S = env.read_number("TOOLWIRE_TOTAL_TIMEOUT", 900, minimum=0.1)
SIMULATOR_PACE = env.read_number("TOOLWIRE_SIMULATOR_PACE", 1)

ROOT_URLCONF = "playground.urls"
ASGI_APPLICATION = "playground.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "playground.accounts",
    "playground.captures",
    "playground.comparison",
    "playground.connections",
    "playground.conversations",
    "playground.importing",
    "playground.inspector",
    "playground.live",
    "playground.portability",
    "playground.runs",
    "playground.sessions",
    "playground.sharing",
    "playground.tools",
    "playground.trials",
    "playground.web",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "playground.web.middleware.PagePolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "playground.web.middleware.RefusalMiddleware",
]

# Cookies are shared by all ports of a host, so Django's default names would clash with other local apps.
CSRF_COOKIE_NAME = "toolwire_csrf"
SESSION_COOKIE_NAME = "toolwire_login"
CSRF_FAILURE_VIEW = "playground.web.errors.csrf_failure"

# Form encoding can triple a pasted text.
DATA_UPLOAD_MAX_MEMORY_SIZE = 3 * MAX_IMPORT_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000

# A wheel carries these folders inside the package; a checkout has them at its root.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "playground.web.templatetags.display"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
        },
    }
]

DATABASES: dict[str, Any]
if _database_url := env.read_url("DATABASE_URL", ["postgres", "postgresql"]):
    DATABASES = {"default": dj_database_url.parse(_database_url)}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "toolwire.sqlite3",
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
                # A deferred transaction that later writes fails at once instead of waiting its turn.
                "transaction_mode": "IMMEDIATE",
                "timeout": 5,
            },
        }
    }

REDIS_URL = env.read_url("REDIS_URL", ["redis", "rediss", "unix"])
if REDIS_URL:
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            # The layer blocks on a read for 5 s, which redis-py's default timeout would cut short.
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 10}], "capacity": 10_000},
        }
    }

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # A warning for a 404 would write share links into the log.
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "playground": {"level": env.read_choice("TOOLWIRE_LOG", ["error", "warning", "info"], "warning").upper()},
    },
}
