"""The fake server takes any model or ratio, so these are held against the SDKs' own types and documents."""

import functools
import importlib.metadata
import inspect
import re
from typing import get_args, get_type_hints

import pytest
from google.genai.types import FinishReason
from luma_agents.types import GenerationCreateParams
from openai.types import audio_model, image_model
from runwayml.types import (
    image_to_video_create_params,
    text_to_image_create_params,
    text_to_video_create_params,
)

from mediaconform.reference import load_style

from .processes import FOLDER
from .scenario import default


@functools.cache
def npm_file(path):
    return (FOLDER / "node_modules" / path).read_text("utf-8")


def choices(params, key):
    return set(get_args(get_type_hints(params)[key]))


@pytest.mark.parametrize(("verb", "module"), [("image", image_model), ("transcribe", audio_model)])
def test_openai_defaults_to_a_listed_model(verb, module):
    assert f'"{default("openai", verb)}"' in inspect.getsource(module).partition("Deprecated values")[0]


@pytest.mark.parametrize(
    ("verb", "params"),
    [
        ("image", text_to_image_create_params.Gen4Image),
        ("video", text_to_video_create_params.Gen4_5),
        ("video", image_to_video_create_params.Gen4_5),
    ],
)
def test_runways_default_model_takes_every_ratio_of_the_style(verb, params):
    assert {default("runway", verb)} == choices(params, "model")
    ratios = load_style("runway")["verbs"][verb]["params"]["aspectRatio"]["map"].values()
    assert set(ratios) <= choices(params, "ratio")


@pytest.mark.parametrize("verb", ["image", "video"])
def test_luma_defaults_to_a_listed_model(verb):
    assert default("luma", verb) in choices(GenerationCreateParams, "model")


@pytest.mark.parametrize(
    ("style", "verb", "parameter", "package"),
    [
        ("gemini", "image", "model", "google-genai"),
        ("gemini", "video", "model", "google-genai"),
        ("openai", "speech", "voice", "openai"),
        ("elevenlabs", "transcribe", "model", "elevenlabs"),
    ],
)
def test_a_default_is_named_in_the_python_sdk(style, verb, parameter, package):
    named = re.compile(f"['\"`]{re.escape(default(style, verb, parameter))}['\"`]")
    files = (
        file for file in importlib.metadata.files(package) if file.suffix == ".py" or file.name == "METADATA"
    )
    assert any(named.search(file.read_text()) for file in files)


@pytest.mark.parametrize(
    ("style", "prefix", "source"),
    [
        ("xai", "", "@ai-sdk/xai/src/xai-image-settings.ts"),
        ("replicate", "", "@ai-sdk/replicate/src/replicate-image-settings.ts"),
        ("bfl", "bfl/", "@ai-sdk/gateway/src/gateway-model-catalog.ts"),
    ],
)
def test_a_default_image_model_is_listed_in_the_ai_sdk(style, prefix, source):
    assert f"'{prefix}{default(style, 'image')}'" in npm_file(source)


def test_bfl_gives_its_key_to_every_region_that_the_sdk_names_and_to_no_delivery_host():
    sdk = "@ai-sdk/black-forest-labs"
    text = npm_file(f"{sdk}/docs/12-black-forest-labs.mdx") + npm_file(f"{sdk}/src/black-forest-labs-api.ts")
    trusted = {origin.removeprefix("https://") for origin in load_style("bfl")["authOrigins"]}

    assert trusted >= set(re.findall(r"api\.\w+\.bfl\.ai", text)) > set()
    assert all(re.fullmatch(r"api\.\w+\.bfl\.ai", host) for host in trusted)


def test_fal_uploads_to_the_storage_that_its_js_client_uses():
    storage = load_style("fal")["verbs"]["image"]["upload"][0]["query"]["storage_type"]
    assert f"/storage/upload/initiate?storage_type={storage}`" in npm_file("@fal-ai/client/src/storage.js")


def test_gemini_refuses_on_finish_reasons_that_exist():
    [reasons] = [rule["in"] for rule in load_style("gemini")["verbs"]["image"]["refused"] if "in" in rule]
    assert set(reasons) <= set(FinishReason.__members__)


def inputs_of_fal_app(app):
    types = npm_file("@fal-ai/client/src/types/endpoints.d.ts")
    name = re.search(rf'"{re.escape(app)}": {{\s+input: (\w+)', types)[1]
    while alias := re.search(rf"export type {name} = (\w+);", types):
        name = alias[1]
    members = re.search(rf"export type {name} = {{.*?\n}};", types, re.DOTALL)[0]
    return set(re.findall(r"^    (\w+)\??:", members, re.MULTILINE))


@pytest.mark.parametrize("verb", ["image", "video"])
def test_each_default_fal_app_has_every_input_that_it_is_sent(verb):
    entry = load_style("fal")["verbs"][verb]
    [with_image] = [variant["start"] for variant in entry["variants"] if variant["when"] == "image"]

    assert set(entry["start"]["json"]) <= inputs_of_fal_app(default("fal", verb))
    assert set(with_image["json"]) <= inputs_of_fal_app(with_image["path"][1:])
    for variant in entry["variants"]:
        for app in variant["onlyIf"][0]["in"] if "onlyIf" in variant else ():
            assert set(variant["start"]["json"]) <= inputs_of_fal_app(app)


@pytest.mark.parametrize("verb", ["image", "video"])
def test_replicates_input_names_are_those_of_the_ai_sdk(verb):
    source = npm_file(f"@ai-sdk/replicate/src/replicate-{verb}-model.ts")
    names = set(load_style("replicate")["verbs"][verb]["start"]["json"]["input"])
    marked_as_unchecked = {"width", "height"}
    assert {name for name in names if not re.search(rf"\b{name}\b[:, ]", source)} <= marked_as_unchecked
