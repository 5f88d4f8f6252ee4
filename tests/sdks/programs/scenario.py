"""Does the SDK's side of the scenario that is named."""

import os
import sys
from pathlib import Path

from ..providers import scenarios

name = sys.argv[1]
output = scenarios(name.partition("-")[0])[name].theirs()
if isinstance(output, str):
    print(output)
else:
    for number, file in enumerate(output):
        Path(os.environ["MEDIACONFORM_OUT"], str(number)).write_bytes(file)
