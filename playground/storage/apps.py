from django.apps import AppConfig
from django.db.models.signals import post_migrate

from playground.storage.space import prepare_file


class StorageConfig(AppConfig):
    name = "playground.storage"

    def ready(self) -> None:
        post_migrate.connect(prepare_file, sender=self)
