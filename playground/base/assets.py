"""Where the templates and static files are, and the address that lets browsers keep the latter for good."""

from hashlib import sha256
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these folders inside the package; a checkout has them at its root.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES_DIR = _ROOT / "templates"
STATIC_DIR = _ROOT / "static"


def static_url(folder: Path = STATIC_DIR) -> str:
    """It changes with any file. One prefix for all keeps the relative imports of modules and styles working."""
    digest = sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return f"/static/{digest.hexdigest()[:10]}/"
