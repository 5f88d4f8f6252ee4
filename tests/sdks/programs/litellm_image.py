import base64
import os
from pathlib import Path

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or else importing it fetches a price list

import litellm

reply = litellm.image_generation(model="openai/gpt-image-2", prompt="a fox")
Path(os.environ["MEDIACONFORM_OUT"], "fox.png").write_bytes(base64.b64decode(reply.data[0].b64_json))
