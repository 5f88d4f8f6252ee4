"""No default is near its end. A dead name stays in an SDK for months, so that it is named there proves little."""

import functools
import importlib.metadata
import inspect
import json
import re
from datetime import date, timedelta

import pytest
from openai.types import audio_model, image_model
from openai.types.audio import speech_model

from mediaconform import styles
from mediaconform.reference import load_style

from .pins import PINNED_ON

NOTICE = timedelta(days=90)
LITELLM_PREFIXES = {"openai": "", "bfl": "black_forest_labs/", "fal": "fal_ai/", "runway": "runwayml/"}


@functools.cache
def litellm_models():
    path = "litellm/model_prices_and_context_window_backup.json"
    return json.loads(importlib.metadata.distribution("litellm").locate_file(path).read_bytes())


def ends_in_openais_sdk(model):
    for module in (image_model, audio_model, speech_model):
        for notice in inspect.getsource(module).partition("Deprecated values")[2].split("\n- "):
            names, _, words = notice.partition(":")
            if f'"{model}"' in names:  # a notice with no date of this form is of a model that is gone
                yield next(iter(re.findall(r"\d{4}-\d\d-\d\d", words)), str(PINNED_ON))


def defaults_of(style):
    """Each default that is a name, with the end dates that the style records for its parameter."""
    for verb, entry in style["verbs"].items():
        for parameter, rules in entry.get("params", {}).items():
            if isinstance(rules.get("default"), str):
                yield rules["default"], rules.get("ends", {})
            if (verb, parameter) == ("image", "model") and "assets" in style:
                yield style["assets"]["defaultModel"], rules.get("ends", {})


def near_their_end(name, style):
    for value, recorded in defaults_of(style):
        listed = litellm_models().get(LITELLM_PREFIXES.get(name, f"{name}/") + value, {})
        days = [recorded.get(value), listed.get("deprecation_date"), *ends_in_openais_sdk(value)]
        if any(date.fromisoformat(day) <= PINNED_ON + NOTICE for day in days if day):
            yield value


@pytest.mark.parametrize("name", styles.names())
def test_no_default_ends_within_90_days(name):
    assert list(near_their_end(name, load_style(name))) == []


@pytest.mark.parametrize(
    ("name", "rules", "is_near"),
    [
        ("openai", {"default": "dall-e-3"}, True),
        ("openai", {"default": "gpt-4o-mini-tts"}, True),
        ("gemini", {"default": "veo-3.1-generate-preview"}, True),
        ("acme", {"default": "m1", "ends": {"m1": str(PINNED_ON + NOTICE)}}, True),
        ("acme", {"default": "m1", "ends": {"m1": str(PINNED_ON + NOTICE + timedelta(days=1))}}, False),
    ],
)
def test_each_source_of_an_end_date_is_heard(name, rules, is_near):
    style = {"verbs": {"image": {"params": {"model": rules}}}}
    assert list(near_their_end(name, style)) == ([rules["default"]] if is_near else [])
