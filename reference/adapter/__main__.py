import gc
import sys

# httpx imports its own command line, with rich and pygments, unless that import fails: a third of our start-up.
sys.modules["httpx._main"] = None  # type: ignore[assignment]
gc.disable()

import uvloop  # noqa: E402

from .loop import Adapter  # noqa: E402

gc.freeze()
gc.enable()
uvloop.run(Adapter(real_time="--real-time" in sys.argv).serve())
