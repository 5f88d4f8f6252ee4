"""A handle that version 0.1.0 wrote still leads to the URL that it polled, with today's bundled styles."""

import json
from pathlib import Path

import httpx
import pytest
from layer_kit import KEY

from mediaconform.reference import Host, MediaError, create_media, load_style

STORED = json.loads(Path(__file__).with_name("handles-written-by-0.1.0.json").read_text())
KEYS_OF_THAT_VERSION = (
    "A2E_API_KEY BFL_API_KEY FAL_KEY GEMINI_API_KEY LUMAAI_API_KEY REPLICATE_API_TOKEN RUNWAYML_API_SECRET"
)


@pytest.mark.parametrize("stored", STORED, ids=lambda each: f"{each['style']} {each['handle']['verb']}")
async def test_a_stored_handle_is_polled_where_it_was(stored):
    requests = []

    def answer(request):
        requests.append(request)
        return httpx.Response(418)

    style = load_style(stored["style"])
    style["verbs"][stored["handle"]["verb"]]["poll"]["intervalMs"] = 1
    env = dict.fromkeys(KEYS_OF_THAT_VERSION.split(), KEY)
    media = create_media(style, Host(transport=lambda: httpx.MockTransport(answer), env=env))

    with pytest.raises(MediaError, match="HTTP 418"):
        await media.resume(stored["handle"])

    (poll,) = requests
    assert (poll.method, str(poll.url)) == ("GET", stored["polled"])
    assert any(KEY in value for value in poll.headers.values()) == (stored["style"] != "comfyui")
