"""Where the content and schemas that ship with questdeck are."""

from __future__ import annotations

from pathlib import Path


def content_folder() -> Path:
    return _shipped("content")


def schemas_folder() -> Path:
    return _shipped("schemas")


def _shipped(name: str) -> Path:
    # An editable install holds a copy that goes stale, so the checkout comes first.
    package = Path(__file__).resolve().parents[1]
    checkout = package.parent.parent
    if package.parent.name == "compiler" and (checkout / "pyproject.toml").is_file():
        return checkout / name
    return package / "data" / name
