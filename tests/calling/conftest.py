import pytest
from calling_kit import User


@pytest.fixture
def user(tmp_path, fake_server):
    return User(tmp_path, fake_server)
