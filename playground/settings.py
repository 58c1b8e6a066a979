"""Django's settings, fed by the environment. The defaults run from a fresh clone. See docs/settings.md."""

import socket
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.http.request import split_domain_port

from playground.base import assets
from playground.base import environment as env
from translators.limits import MAX_IMPORT_BYTES

env.refuse_unknown_names()

DATA_DIR = env.open_data_dir()
SECRET_KEY = env.read_secret("TOOLWIRE_SECRET_KEY") or env.load_secret(DATA_DIR)
DEBUG = False

_host = env.read_text("TOOLWIRE_HOST", "localhost").lower()
# With no trailing slash; empty if it is not set.
PUBLIC_URL = env.read_origin("TOOLWIRE_PUBLIC_URL")
# A database that has accounts turns this on too, as the server starts.
TEAM_MODE = bool(PUBLIC_URL) or not env.is_loopback(_host)

HOST_NAMES = ["localhost", "127.0.0.1", "[::1]", _host]
if PUBLIC_URL:
    HOST_NAMES.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
elif TEAM_MODE:
    HOST_NAMES += [socket.gethostname().lower(), f"{socket.gethostname().lower()}.local"]
# With no public URL, a team may come by any IP address. Django's list cannot say that, so the gate checks it.
ALLOWED_HOSTS = ["*"] if TEAM_MODE and not PUBLIC_URL else HOST_NAMES
TRUSTED_PROXIES = env.read_places("TOOLWIRE_TRUSTED_PROXIES", "127.0.0.1, ::1", allow_names=False)

if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGIN_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "UserAttributeSimilarity", "CommonPassword", "NumericPassword")
]
REQUESTS_PER_HOUR = env.read_count("TOOLWIRE_REQUESTS_PER_HOUR", 1000)
ALLOWED_PRIVATE = env.read_places("TOOLWIRE_ALLOW_PRIVATE", allow_names=True)

PROVIDER_STALL_TIMEOUT_S = env.read_number("TOOLWIRE_STALL_TIMEOUT", 180, minimum=0.1)
PROVIDER_TOTAL_TIMEOUT_S = env.read_number("TOOLWIRE_TOTAL_TIMEOUT", 900, minimum=0.1)
MCP_TIMEOUT_S = env.read_mcp_timeout()
SIMULATOR_PACE = env.read_number("TOOLWIRE_SIMULATOR_PACE", 1)

ROOT_URLCONF = "playground.urls"
ASGI_APPLICATION = "playground.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    # First, so that its createsuperuser is the one found.
    "playground.accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "playground.connections",
    "playground.mcp",
    "playground.runs",
    "playground.sessions",
    "playground.sharing",
    "playground.storage",
    "playground.taps",
    "playground.traffic",
    "playground.trials",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "playground.pages.support.middleware.PagePolicyMiddleware",
    "playground.pages.accounts.middleware.LoginCookieMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "playground.pages.accounts.middleware.SignInMiddleware",
    "playground.pages.support.middleware.RefusalMiddleware",
]

# Cookies are shared by all ports of a host, so Django's default names would clash with other local apps.
CSRF_COOKIE_NAME = "toolwire_csrf"
SESSION_COOKIE_NAME = "toolwire_login"
CSRF_FAILURE_VIEW = "playground.pages.support.errors.csrf_failure"

# Form encoding can triple a pasted text.
DATA_UPLOAD_MAX_MEMORY_SIZE = 3 * MAX_IMPORT_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000

STATIC_URL = assets.static_url()
STATICFILES_DIRS = [assets.STATIC_DIR]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [assets.TEMPLATES_DIR],
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "playground.pages.support.filters"],
            "libraries": {
                "cards": "playground.pages.board.filters",
                "comparison": "playground.pages.comparison.filters",
                "timeline": "playground.pages.inspector.filters",
                "trials": "playground.pages.trials.filters",
            },
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "playground.pages.accounts.context.visitor",
            ],
        },
    }
]

DATABASES: dict[str, Any]
if _database_url := env.read_url("DATABASE_URL", ["postgres", "postgresql"]):
    env.require_package("DATABASE_URL", "psycopg", "postgres")
    DATABASES = {"default": dj_database_url.parse(_database_url)}
    if not DATABASES["default"]["NAME"]:
        raise env.SettingError("DATABASE_URL names no database. End it with one, as in postgres://host/toolwire.")
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "toolwire.sqlite3",
            "OPTIONS": {
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;"
                    # A log of 2 MB, which `storage.space` keeps a reserve for.
                    "PRAGMA wal_autocheckpoint=500; PRAGMA journal_size_limit=2500000"
                ),
                # A deferred transaction that later writes fails at once instead of waiting its turn.
                "transaction_mode": "IMMEDIATE",
                "timeout": 5,
            },
        }
    }
SERIALIZATION_MODULES = {"jsonl": "playground.base.dumps"}

REDIS_URL = env.read_url("REDIS_URL", ["redis", "rediss", "unix"])
if REDIS_URL:
    env.require_package("REDIS_URL", "channels_redis", "redis")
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
    # A tap leaves its response unfinished on purpose when the upstream breaks.
    "filters": {
        "not_on_purpose": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: "without completing response" not in str(record.msg),
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["not_on_purpose"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # A warning for a 404 would write share links into the log.
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "playground": {"level": env.read_choice("TOOLWIRE_LOG", ["error", "warning", "info"], "warning").upper()},
    },
}
