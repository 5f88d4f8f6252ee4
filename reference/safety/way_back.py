"""Word that a call was paid for, on whatever ends it."""

import json

from ..core.values import JsonObject
from .causes import chain_of


def way_back(error: BaseException) -> JsonObject | None:
    """What leads to the work that an exception cut short, as in a MediaError's `details`. None if nothing was paid.

    It also reads the causes, since `wait_for` and Ctrl-C raise exceptions of their own.
    """
    return next((vars(each)["way_back"] for each in chain_of(error) if "way_back" in vars(each)), None)


def mark_as_paid(error: BaseException, details: JsonObject) -> None:
    """For an exception that is not ours, and must stay what it is. A traceback shows the notes."""
    if "way_back" not in vars(error):  # or else a call within this one has said so
        error.add_note(paid_note(details))
    vars(error).setdefault("way_back", {}).update(details)
    if "handle" in details:
        error.add_note(f"Its handle is {json.dumps(details['handle'])}")


def paid_note(details: JsonObject) -> str:
    note = "This call may have been paid for. Ask the user before repeating it."
    if "handle" in details:
        note += f" The job's id is {details['handle']['jobId']}"
    if details.get("unsaved"):
        note += f" Not saved: {' '.join(details['unsaved'])}"
    return note
