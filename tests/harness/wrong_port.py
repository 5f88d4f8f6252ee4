"""An adapter for the reference with one planted bug: `python wrong_port.py BUG [--real-time]`."""

import asyncio
import json
import sys
from dataclasses import replace
from urllib.parse import quote_plus

import anyio
import httpx

from mediaconform.reference.adapter.whole import make_adapter
from mediaconform.reference.core import form, http, values
from mediaconform.reference.core.call import Call
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.form import CoreForm
from mediaconform.reference.safety.credentials import TrustedOrigins


def replaces(owner, name):
    """Makes a bug of a function, which is given the right one as its first argument."""

    def bug_of(wrong):
        right = getattr(owner, name)
        return lambda: setattr(owner, name, lambda *args: wrong(right, *args))

    return bug_of


@replaces(form, "job_id_in")
def RoundsIds(right, verb, reply, path):
    return right(verb, json.loads(json.dumps(reply), parse_int=float), path)


@replaces(Call, "pay")
async def PaysTwice(right, *args):
    try:
        return await right(*args)
    except MediaError:
        return await right(*args)


@replaces(TrustedOrigins, "__contains__")
def TrustsEveryOrigin(right, *args):
    return True


@replaces(CoreForm, "prepare")
def DropsFalsyArguments(right, self, args, provider_options):
    return right(self, {name: value for name, value in args.items() if value}, provider_options)


@replaces(Call, "wait")
async def PollsAtOnce(right, call, ms):
    if hasattr(call, "waited"):
        await right(call, ms)
    call.waited = True


@replaces(Call, "wait")
async def SleepsPastTheDeadline(right, call, ms):
    await call.host.clock.sleep(ms)


@replaces(CoreForm, "poll")
async def NeverGivesUp(right, self, job):
    return replace(await right(self, job), failure=None)


@replaces(Call, "pay")
async def OnASlowMachine(right, *args):
    """No bug at all."""
    await asyncio.sleep(0.7)
    return await right(*args)


@replaces(http, "_on_the_wire")
def keep_method_case(right, request, credentials):
    hop = right(request, credentials)
    hop.method = request.method
    return hop


@replaces(form, "percent_encoded")
def encode_ids_as_a_form(right, text):
    return quote_plus(text)


@replaces(values, "equal")
def take_true_for_one(right, one, other):
    return one == other


async def serve():
    # httpx loads these at its first request. In real time, that delay would stand in for a missing wait.
    httpx.AsyncHTTPTransport(verify=False)
    await anyio.sleep(0)
    await make_adapter().serve()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    asyncio.run(serve())
