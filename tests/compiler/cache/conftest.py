import pytest

from questdeck_compiler.analysis.limits import Limits


@pytest.fixture(autouse=True)
def little_play(monkeypatch):
    """Hundreds of checks are made here, and the cache treats a short search like a long one."""
    limits = Limits(listing=400, play=100)
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", limits)
