"""Django's command, made to work on a data folder that has never been served."""

from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from playground.base.readiness import migrate


class Command(createsuperuser.Command):
    def execute(self, *arguments: Any, **options: Any) -> str | None:
        migrate()
        return super().execute(*arguments, **options)
