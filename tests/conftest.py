import os

import pytest
from hypothesis import HealthCheck, settings

# No deadlines: a test's outcome must not depend on how busy the machine is.
_steady = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=100, derandomize=True, **_steady)
settings.register_profile("deep", max_examples=5000, **_steady)
settings.load_profile("quick")

# The tests reach only their own servers, whatever proxy the machine has.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


@pytest.hookimpl(optionalhook=True)  # the programs' environments have no xdist
def pytest_xdist_auto_num_workers():
    """Many tests wait for a timer or a child process, so one more than the cores keeps them busy."""
    return (os.cpu_count() or 1) + 1


collect_ignore = ["sdks", "programs"]  # they need more packages: tox -e sdks, and tox -m programs
