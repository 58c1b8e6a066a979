"""What an account may do beyond its own sessions."""

from django.contrib.auth.models import User


def is_admin(user: User | None) -> bool:
    return user is not None and user.is_superuser
