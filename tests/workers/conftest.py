from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Variables for processes that must keep to this machine, which is checked at the end."""
    log = tmp_path_factory.mktemp("guard") / "other-hosts"
    log.touch()
    yield {"PYTHONPATH": str(Path(__file__).with_name("guard")), "OTHER_HOSTS_LOG": str(log)}
    assert not log.read_text()
