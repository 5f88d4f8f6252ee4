import pytest
from gate.kit import Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "équipe média")
