from django.conf import settings
from django.db import models
from pydantic import BaseModel, Field

from playground.base.fields import ValueField
from playground.base.ids import new_id
from playground.connections.encryption import decrypt, encrypt
from playground.costs.cost import UserPrice


class Credentials(BaseModel):
    key: str = Field(default="", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)


class HoldsCredentials(models.Model):
    encrypted_credentials = models.TextField(default="")

    class Meta:
        abstract = True

    def read_credentials(self) -> Credentials | None:
        """None if they can no longer be decrypted."""
        text = decrypt(self.encrypted_credentials) if self.encrypted_credentials else "{}"
        return None if text is None else Credentials.model_validate_json(text)

    def store_credentials(self, credentials: Credentials) -> None:
        self.encrypted_credentials = encrypt(credentials.model_dump_json())


class Connection(HoldsCredentials):
    id = models.CharField(primary_key=True, max_length=12, default=new_id)
    # None in local mode, and for a team connection.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    # Every member can use it; only admins can change it.
    is_team = models.BooleanField(default=False)
    name = models.CharField(max_length=80)
    provider = models.CharField(max_length=40)
    base_url = models.CharField(max_length=500)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class Price(models.Model):
    """What one user pays for one model at one host."""

    # None in local mode.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    # A digest of the provider, the host and the model, whose names may be any text.
    model_key = models.CharField(max_length=32, db_index=True)
    rates: ValueField[UserPrice] = ValueField(UserPrice)

    def __str__(self) -> str:
        return f"Price of {self.model_key}"
