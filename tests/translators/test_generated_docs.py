import runpy
import shutil
from pathlib import Path

from translators.findings import KINDS_BY_STAGE

ROOT = Path(__file__).resolve().parents[2]
main = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["main"]


def test_the_committed_tables_are_current():
    assert main(["--check"]) == 0, "Run scripts/generate_docs.py"


def test_a_stale_table_fails_the_check_until_it_is_written_again(tmp_path, capsys):
    for name in ("providers.md", "findings.md"):
        shutil.copy(ROOT / "docs" / name, tmp_path)
    page = tmp_path / "providers.md"
    current = page.read_text(encoding="utf-8")
    page.write_text(current.replace("GROQ_API_KEY", "OLD_KEY"), encoding="utf-8")
    assert main(["--check"], tmp_path) == 1
    assert "providers.md" in capsys.readouterr().err
    assert main([], tmp_path) == 0
    assert page.read_text(encoding="utf-8") == current


def test_no_two_kinds_share_a_code():
    codes = [kind.code for kinds in KINDS_BY_STAGE.values() for kind in kinds]
    assert sorted(codes) == sorted(set(codes))
