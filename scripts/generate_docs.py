#!/usr/bin/env python3
"""Write the tables in docs/providers.md and docs/findings.md from the code."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from translators.findings import KINDS_BY_STAGE
from translators.model_rules import MODEL_RULES
from translators.profiles import resolve_profile
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.target import Target

DOCS = Path(__file__).resolve().parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def code(*names: str) -> str:
    return ", ".join(f"`{name}`" for name in names if name)


def providers() -> str:
    return table(
        ("Id", "Provider", "Dialects", "Base URL", "Key variable"),
        (
            (
                code(row.id),
                row.label,
                code(*row.dialects),
                code(row.base_url) or "yours",
                (code(*row.key_variables) + ("" if row.needs_key else " (optional)")).strip(),
            )
            for row in PROVIDERS.values()
        ),
    )


def dialects() -> str:
    rows = []
    for dialect in DIALECTS.values():
        profile = resolve_profile(Target(dialect.id))
        strict = profile.strict_schema_rules is not None
        switches = ("yes" if has else "no" for has in (strict, profile.has_parallel_switch, profile.has_error_flag))
        name_rule = f"`[{profile.tool_name_characters}]`, up to {profile.tool_name_length}"
        rows.append(
            (code(dialect.id), name_rule, ", ".join(profile.tool_choices), *switches, code(*profile.tool_hints))
        )
    return table(("Dialect", "Tool names", "Tool choices", "Strict", "Parallel switch", "Error flag", "Hints"), rows)


def model_rules() -> str:
    return table(
        ("Provider", "Model id matches", "Rule", "Profile fields"),
        ((code(rule.provider), code(rule.pattern), rule.summary, code(*rule.traits)) for rule in MODEL_RULES),
    )


def findings() -> str:
    return "\n".join(
        f"## {stage}\n\n"
        + table(
            ("Code", "Severity", "Blame", "Meaning", "What to try"),
            ((code(kind.code), kind.severity, kind.blame, kind.meaning, kind.hint) for kind in kinds),
        )
        for stage, kinds in KINDS_BY_STAGE.items()
    )


SECTIONS: dict[str, Callable[[], str]] = {make.__name__: make for make in (providers, dialects, model_rules, findings)}


def main(arguments: Sequence[str], docs: Path = DOCS) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a table is stale")
    check = parser.parse_args(arguments).check
    stale = False
    for page in (docs / "providers.md", docs / "findings.md"):
        old = page.read_text(encoding="utf-8")
        new = GENERATED.sub(lambda match: f"{match[1]}\n{SECTIONS[match[2]]()}\n{match[3]}", old)
        if new != old and check:
            stale = True
            print(f"{page.name} is stale. Run scripts/generate_docs.py.", file=sys.stderr)
        elif new != old:
            page.write_text(new, encoding="utf-8", newline="\n")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
