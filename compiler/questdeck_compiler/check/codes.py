"""The pages in `explanations/`: a `# CODE` heading, a one-sentence summary, then the rest."""

from __future__ import annotations

from pathlib import Path

_FOLDER = Path(__file__).with_name("explanations")


def explained_codes() -> list[str]:
    return sorted(page.stem for page in _FOLDER.glob("*.md"))


def explanation(code: str) -> str:
    return (_FOLDER / f"{code}.md").read_text(encoding="utf-8")


def summary(code: str) -> str:
    return " ".join(explanation(code).split("\n\n")[1].split())
