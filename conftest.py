import pytest


@pytest.fixture(autouse=True)
def _default_settings(monkeypatch):
    """Tests and doctests do not depend on the caller's environment."""
    monkeypatch.delenv("NETSPINE_DEVICE", raising=False)
    monkeypatch.delenv("NETSPINE_THREADS", raising=False)
