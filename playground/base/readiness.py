"""Makes the database and Redis ready for a command, or says in one line why they are not."""

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection

from playground.base.environment import SettingError

_MIGRATION_LOCK = 0x746F6F6C


def migrate() -> None:
    is_shared = connection.vendor == "postgresql"
    try:
        if is_shared:
            # Servers that start together take turns. Closing the connection releases the lock.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        call_command("migrate", verbosity=0, skip_checks=True)
    except Error as error:
        place = "that DATABASE_URL names" if is_shared else connection.settings_dict["NAME"]
        raise SettingError(f"Cannot open the database {place}: {str(error).splitlines()[0]}") from error
    finally:
        connection.close()


def check_redis() -> None:
    if not settings.REDIS_URL:
        return
    from redis import Redis, RedisError

    try:
        with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except (RedisError, ValueError) as error:
        raise SettingError(f"Cannot reach the Redis that REDIS_URL names: {error}") from error
