"""The Django project: pages, storage and live runs around the `translators` library."""
