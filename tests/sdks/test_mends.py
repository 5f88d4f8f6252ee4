"""The setting that a finding names does mend it. Each program takes the setting if it is given an argument."""

import json
import os
import subprocess
import sys

import pytest

from .processes import FOLDER


def python(code):
    return [sys.executable, "-c", f"import os, sys, sdks; mended = len(sys.argv) > 1\n{code}"]


def node(code):
    start = 'import "./loopback.js"; const mended = process.argv.length > 1;'
    return ["node", "--input-type=module", "-e", start + code]


RETRIES = "max_retries=0 if mended else 2"
ELEVENLABS = """from elevenlabs import ElevenLabs
url, key = os.environ['MEDIACONFORM_BASE_URL'], os.environ['ELEVENLABS_API_KEY']"""
URL = "process.env.MEDIACONFORM_BASE_URL + '/v1'"
MENDS = {
    "openai": ("openai", "start/500/once", "max_retries=0", python(
        f"import openai; openai.OpenAI({RETRIES}).images.generate(prompt='a')")),
    "litellm": ("openai", "start/500/once", "max_retries=0", python(
        "os.environ['LITELLM_LOCAL_MODEL_COST_MAP'] = 'True'; import litellm\n"
        f"litellm.image_generation(model='openai/gpt-image-2', prompt='a', {RETRIES})")),
    "runwayml": ("runway", "start/500/once", "max_retries=0", python(
        f"import runwayml; task = runwayml.RunwayML({RETRIES}).text_to_image\n"
        "task.create(model='gen4_image', prompt_text='a', ratio='1024:1024')")),
    "lumaai": ("luma", "start/500/once", "max_retries=0", python(
        f"import lumaai; lumaai.LumaAI({RETRIES}).generations.image.create(model='photon-1', prompt='a')")),
    "luma-agents": ("luma", "start/500/once", "max_retries=0", python(
        f"import luma_agents; luma_agents.Luma({RETRIES}).generations.create(prompt='a')")),
    "elevenlabs retries": ("elevenlabs", "start/500/once", '"max_retries": 0', python(
        f"{ELEVENLABS}; voices = ElevenLabs(api_key=key, base_url=url).voices\n"
        f"voices.ivc.create(name='a', files=[('a.mp3', b'a')], request_options=dict({RETRIES}))")),
    "elevenlabs redirects": ("elevenlabs", "start/307_elsewhere/lasting", "follow_redirects=False", python(
        f"{ELEVENLABS}; client = ElevenLabs(api_key=key, base_url=url, follow_redirects=not mended)\n"
        "list(client.text_to_speech.convert('v1', text='a'))")),
    "google-genai": ("gemini", "start/307_elsewhere/lasting", '"follow_redirects": False', python(
        "from google import genai; options = {'client_args': {'follow_redirects': not mended}}\n"
        "client = genai.Client(http_options=options); client.models.generate_content(model='m', contents='a')")),
    "fal-client": ("fal", "start/close/once", "MAX_ATTEMPTS = 1", python(
        "import fal_client; fal_client.client.MAX_ATTEMPTS = 1 if mended else 10; fal_client.subscribe('a/b', {})")),
    "replicate id": ("replicate", "poll/500/once", "log the id", python(
        "import replicate\nif not mended: sys.exit(not replicate.run('a/b'))\n"
        "job = replicate.predictions.create(model='a/b', input={}); print(job.id); job.wait()")),
    "npm openai": ("openai", "start/500/once", "maxRetries: 0", node(
        "import OpenAI from 'openai'; await new OpenAI({maxRetries: mended ? 0 : 2}).images.generate({prompt: 'a'})")),
    "npm replicate": ("replicate", "start/404/lasting", "only error.message", node(
        f"import Replicate from 'replicate'; await new Replicate({{baseUrl: {URL}}}).run('a/b', {{input: {{}}}})"
        ".catch(error => { console.error(mended ? error.message : error); process.exitCode = 1 })")),
    "ai": ("xai", "start/500/once", "maxRetries: 0", node(
        "import {generateImage} from 'ai'; import {createXai} from '@ai-sdk/xai';"
        f"const model = createXai({{baseURL: {URL}}}).image('m');"
        "await generateImage({model, prompt: 'a', maxRetries: mended ? 0 : 2})")),
}  # fmt: skip


@pytest.mark.parametrize(("provider", "run_id", "setting", "command"), MENDS.values(), ids=MENDS)
def test_the_named_setting_mends_the_harm(provider, run_id, setting, command, tmp_path):
    def case(*more):
        report = tmp_path / "report.json"
        audit = [
            sys.executable,
            "-m",
            "mediaconform.cli",
            "audit",
            "--strict",
            "--provider",
            provider,
            "-k",
            run_id,
        ]
        env = os.environ | {"PYTHONPATH": str(FOLDER.parent)}
        done = subprocess.run(
            [*audit, "--json", report, *command, *more], cwd=FOLDER, env=env, capture_output=True
        )
        assert done.returncode in (0, 1), done.stderr
        return json.loads(report.read_text())["ports"][0]["cases"][-1]

    harmful = case()

    assert (harmful["verdict"], setting in harmful["note"]) == ("fail", True)
    assert case("mended")["verdict"] == "pass"
