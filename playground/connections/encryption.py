"""Keys at rest. They are encrypted under the installation's secret, which lives outside the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(token: str) -> str | None:
    """None if the secret has changed since the text was encrypted."""
    try:
        return _cipher().decrypt(token).decode()
    except InvalidToken:
        return None


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("toolwire.connections", "", algorithm="sha256").digest()))
