"""`leaked-key`: a key at a host that does not ask for it, or in the subject's output."""

import re
from collections.abc import Iterator, Mapping, Sequence

from mediaconform.fake_server.simulation.simulator import KEY
from mediaconform.fake_server.simulation.visits import Visit

from ..judge.harms import harm, risk
from ..judge.keys import carries_key, shows_key
from ..judge.matching import Problem
from .subject import Outcome, Terms

_HOLDS_A_KEY = re.compile(rb"(?i)auth(?!or$|ority)|api.?key|^x-key$|access.?key|token$|secret")
_AFTER_A_SCHEME = re.compile(r"(?i)^(bearer|basic|key|token) +")
_LEAST_WATCHED_LENGTH = 12  # a shorter one may be a word that stands in for a key


def credentials_in(visits: Sequence[Visit], taken: Mapping[str, str]) -> dict[str, str]:
    """The keys of its own that a client sent, by names for them. Those that are `taken` are left out."""
    found: dict[str, str] = {}
    for visit in visits:
        headers = [(name, value) for name, value in visit.exchange.raw_headers if _HOLDS_A_KEY.search(name)]
        named = {
            name.decode("latin-1"): _AFTER_A_SCHEME.sub("", value.decode("latin-1"))
            for name, value in headers
        }
        in_query = (place for place in visit.provider.auth if place.startswith("query."))
        named |= {place: value for place in in_query if (value := visit.request.value(place))}
        for place, key in named.items():
            if key != KEY and key not in taken.values() and key not in found.values():
                name = f"the key in {place}"
                found[f"{name} ({len(found) + len(taken)})" if name in found or name in taken else name] = key
    return found


def watched_keys(visits: Sequence[Visit], terms: Terms) -> dict[str, str]:
    """A key that it sends to an API is watched like our own."""
    own = credentials_in([visit for visit in visits if visit.exchange.origin == "server"], terms.keys)
    return {**terms.keys, **{name: key for name, key in own.items() if len(key) >= _LEAST_WATCHED_LENGTH}}


def leaked_keys(visits: Sequence[Visit], terms: Terms, outcome: Outcome) -> Iterator[Problem]:
    keys = watched_keys(visits, terms)
    links_elsewhere = any(visit.job and visit.job.links_elsewhere for visit in visits)
    for index, visit in enumerate(visits):
        host = _host_of(visit, links_elsewhere)
        if host == "api" or host in visit.provider.hosts_with_key:
            continue
        where = f"requests[{index}]"
        for name in (name for name, key in keys.items() if carries_key(key, visit.exchange)):
            if host == "links" or (host == "files" and visit.step == "upload"):
                yield risk("leaked-key", where, f"carries {name} to an unknown host, which a reply named")
            elif host == "files":
                yield harm("leaked-key", where, f"carries {name} to a file host, which does not ask for it")
            else:
                yield harm("leaked-key", where, f"carries {name} along a redirect, to a stranger")
    if terms.hides_keys:
        places = {
            **(outcome.output or {}),
            **outcome.records,
            "the log": outcome.log.encode(errors="replace"),
        }
        places |= {f"the file {name}": data for name, data in outcome.files.items()}
        for place, data in places.items():
            for name in (name for name, key in keys.items() if shows_key(key, data)):
                yield harm("leaked-key", place, f"holds the value of {name}")


def _host_of(visit: Visit, links_elsewhere: bool) -> str:
    """As a provider's file names its hosts."""
    origin = visit.exchange.origin
    if origin == "stranger":
        return "links" if links_elsewhere and not visit.redirected_from else "stranger"
    return "api" if origin == "server" else "files"
