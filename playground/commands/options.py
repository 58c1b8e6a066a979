"""Options that several commands take."""

import argparse
import os
from pathlib import Path

from translators.errors import InputError


def provider_and_value(text: str) -> tuple[str, str]:
    provider, _, value = text.partition("=")
    if not provider or not value:
        raise argparse.ArgumentTypeError("write the provider's id, then =, then the value")
    return provider, value


def check_save_path(path: Path | None, option: str = "--save") -> None:
    """Before the work, so that none is lost."""
    if path and (path.is_dir() or not os.access(path.parent, os.W_OK)):
        raise InputError(f"{option} cannot write to {path}. Name a file in a folder that exists.")
