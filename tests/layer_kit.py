"""What the tests of the safety, recovery and download layers share."""

import httpx

from mediaconform.fake_server import content
from mediaconform.reference import Host, create_media

KEY = "sk-test/0123456789"
FOX = content.whole({"png": [2, 2]})
NOWHERE = "http://127.0.0.1:1"  # only ever given to a mocked transport


def job_style(base_url=NOWHERE, **more):
    poll = {"path": "/jobs/{id}", "statusPath": "state", "done": ["ok"], "failed": ["error"], "intervalMs": 1}
    image = {
        "mode": "async",
        "kind": "image",
        "start": {"path": "/jobs"},
        "args": {"prompt": "prompt", "extra": "extra"},
        "idPath": "id",
        "poll": poll,
        "cancel": {"path": "/jobs/{id}/cancel"},
        "resultPath": "url",
    }
    return {"baseUrl": base_url, "auth": {"env": ["KEY"]}, "verbs": {"image": image}, **more}


def served(origin, transport=Host.transport, **options):
    """An engine for a fake server that the test has started."""
    return create_media(job_style(origin), Host(transport, env={"KEY": KEY}), **options)


def mocked(*replies, style=None, **options):
    """An engine that opens no socket, and the list of its requests. The last reply repeats."""
    requests = []

    def answer(request):
        requests.append(request)
        reply = replies[min(len(requests), len(replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, httpx.Response):
            return reply
        return httpx.Response(200, **{"content" if isinstance(reply, bytes) else "json": reply})

    host = Host(transport=lambda: httpx.MockTransport(answer), env={"KEY": KEY})
    return create_media(style or job_style(), host, **options), requests


def finished_job(url):
    return {"id": "j1"}, {"state": "ok", "url": url}
