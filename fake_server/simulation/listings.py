"""A request that shows every job. It counts as a poll of one of them, since a visit is about one job."""

import itertools

from ..faults import Entry
from .jobs import Job
from .provider import Route
from .replies import encoded, show, values_of
from .templates import Facts
from .values import Holdings
from .visits import Visit

_MOST_LISTED = 100


def job_polled_by(visit: Visit, holdings: Holdings) -> Job | None:
    """The oldest whose end has not been shown, or else the newest."""
    jobs = itertools.chain(holdings.unfinished.values(), reversed(holdings.jobs.values()))
    return next((job for job in jobs if job.start in visit.provider.routes), None)


def listing(route: Route, visit: Visit, holdings: Holdings) -> Entry:
    assert route.listing and route.view
    own = (job for job in reversed(holdings.jobs.values()) if job.start in visit.provider.routes)
    bodies = [
        route.view.reply_for(job.state, job.start.media)(values_of(job, visit, holdings)).get("body")
        for job in itertools.islice(own, _MOST_LISTED)
    ]
    merged = {key: item for body in reversed(bodies) if isinstance(body, dict) for key, item in body.items()}
    if visit.job:
        show(route, visit, visit.job, holdings)  # for what the visit notes
    return encoded(route.listing(Facts(jobs=bodies, jobsMerged=merged)), visit)
