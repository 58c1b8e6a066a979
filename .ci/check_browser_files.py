"""Runs Biome and tsc on the JavaScript, and djLint on the templates, except on the files in `unchecked.txt`."""

import re
import subprocess
import sys
from pathlib import Path

UNCHECKED_LIST = Path(".ci/unchecked.txt")
# As in tsconfig.json, which also passes over folders whose names start with a dot.
NOT_OURS = ("dist/", "node_modules/", "static/vendor/", "tests/fixtures/")


def find_scripts():
    folders = [path for path in Path().iterdir() if path.is_dir() and not path.name.startswith(".")]
    paths = [*Path().glob("*js"), *(path for folder in folders for path in folder.rglob("*js"))]
    names = {path.as_posix() for path in paths if path.suffix in (".js", ".mjs")}
    return {name for name in names if not name.startswith(NOT_OURS)}


def passes(command, files):
    # Given no file, each tool would fail or look for files itself.
    return not files or subprocess.call([*command, *sorted(files)]) == 0


def types_pass(unchecked):
    """tsc reads every file that a checked one imports, and has no way to leave those out of its report."""
    command = ["node_modules/.bin/tsc", "--checkJs", "--noEmit", "--pretty", "false"]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    errors = re.findall(r"^\S.*\n(?:[ \t].*\n)*", result.stdout, re.MULTILINE)
    reported = [error for error in errors if error.partition("(")[0] not in unchecked]
    print(*reported, sep="", end="", flush=True)
    return not reported and (result.returncode == 0 or bool(errors))


def main():
    unchecked = {line for line in UNCHECKED_LIST.read_text().splitlines() if not line.startswith("#")}
    scripts, templates = find_scripts(), {path.as_posix() for path in Path("templates").rglob("*.html")}
    gone = sorted(unchecked - scripts - templates)
    for name in gone:
        print(f"{name} does not exist. Take it off {UNCHECKED_LIST}.", flush=True)
    outcomes = {
        str(UNCHECKED_LIST): not gone,
        "Biome": passes(["node_modules/.bin/biome", "ci", "--error-on-warnings"], scripts - unchecked),
        "tsc": types_pass(unchecked),
        "djLint": passes([sys.executable, "-m", "djlint", "--lint", "--check"], templates - unchecked),
    }
    if failed := [name for name, has_passed in outcomes.items() if not has_passed]:
        sys.exit(f"Failed: {', '.join(failed)}.")
    print(f"Checked {len(scripts - unchecked)} JavaScript files and {len(templates - unchecked)} templates.")


if __name__ == "__main__":
    main()
