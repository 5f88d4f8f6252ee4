"""An adapter for the reference with one planted bug: `python wrong_port.py BUG [--real-time]`."""

import asyncio
import json
import sys
from dataclasses import replace
from urllib.parse import quote_plus

from mediaconform.reference.adapter.loop import Adapter
from mediaconform.reference.core import call, http, values
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.engine import Engine

Right = Engine.call_type


class RoundsIds(Right):
    def adopt_job(self, reply):
        super().adopt_job(json.loads(json.dumps(reply), parse_int=float))


class PaysTwice(Right):
    async def start(self):
        try:
            return await super().start()
        except MediaError:
            return await super().start()


class TrustsEveryOrigin(Right):
    def trusted_origins(self):
        return type("Everyone", (), {"__contains__": lambda *_: True})()


class DropsFalsyArguments(Right):
    def start_request(self):
        self.args = {name: value for name, value in self.args.items() if value}
        return super().start_request()


class PollsAtOnce(Right):
    waited = False

    async def wait(self, ms):
        if self.waited:
            await super().wait(ms)
        self.waited = True


class SleepsPastTheDeadline(Right):
    async def wait(self, ms):
        await self.host.clock.sleep(ms)


class NeverGivesUp(Right):
    def is_done(self, reply):
        return self.status in self.polling.get("done", ())


class OnASlowMachine(Right):
    """No bug at all."""

    async def start(self):
        await asyncio.sleep(0.7)
        return await super().start()


class KeepsMethodCase(Right):
    def request(self, method, url, body=None):
        return replace(super().request(method, url, body), method=method)


def keep_method_case():
    Engine.call_type = KeepsMethodCase
    right = http._on_the_wire

    def as_written(request):
        outgoing = right(request)
        outgoing.method = request.method
        return outgoing

    http._on_the_wire = as_written


def encode_ids_as_a_form():
    call.quote = lambda text, **_: quote_plus(text)


def take_true_for_one():
    values.equal = lambda left, right: left == right


if __name__ == "__main__":
    bug = globals()[sys.argv[1]]
    if isinstance(bug, type):
        Engine.call_type = bug
    else:
        bug()
    asyncio.run(Adapter(real_time="--real-time" in sys.argv).serve())
