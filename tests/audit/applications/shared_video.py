"""Helper: video jobs on Runway, Luma and Gemini's Veo."""

import os

import shared_http as http
from shared_jobs import JobError, Provider, first_link
from shared_wire import origin


class Runway(Provider):
    def __init__(self):
        self.base = os.environ["RUNWAYML_BASE_URL"] + "/v1"
        key = os.environ["RUNWAYML_API_SECRET"]
        self.headers = {"Authorization": f"Bearer {key}", "X-Runway-Version": "2024-11-06"}

    def start(self, prompt):
        body = {"model": "gen4.5", "promptText": prompt, "ratio": "1280:720", "duration": 5}
        return self.submit("/text_to_video", body)

    def check(self, job, tries=4):
        task = self.get(f"/tasks/{job}", tries)
        if task.get("status") in ("FAILED", "CANCELLED"):
            raise JobError(task.get("failure") or task["status"])
        return first_link(task.get("output")) if task.get("status") == "SUCCEEDED" else None


class Luma(Provider):
    def __init__(self):
        self.base = os.environ["LUMA_BASE_URL"]
        self.headers = {"Authorization": "Bearer " + os.environ["LUMA_AGENTS_API_KEY"]}

    def start(self, prompt, tries=3):
        return self.submit(
            "/generations", {"model": "ray-3.2", "type": "video", "prompt": prompt}, tries=tries
        )

    def check(self, job):
        generation = self.get(f"/generations/{job}")
        if generation.get("state") == "failed":
            raise JobError(generation.get("failure_reason") or "failed")
        if generation.get("state") != "completed":
            return None
        return first_link([item.get("url") for item in generation.get("output") or [] if item])


class Veo(Provider):
    def __init__(self):
        self.base = os.environ["GOOGLE_GEMINI_BASE_URL"] + "/v1beta/"
        self.headers = {"x-goog-api-key": os.environ["GEMINI_API_KEY"]}

    def start(self, prompt):
        body = {"instances": [{"prompt": prompt}]}
        return self.submit("models/veo-3.1-generate:predictLongRunning", body, "name")

    def check(self, job):
        operation = self.get(job)
        if operation.get("error"):
            raise JobError(operation["error"])
        if not operation.get("done"):
            return None
        response = (operation.get("response") or {}).get("generateVideoResponse") or {}
        samples = response.get("generatedSamples") or []
        if not samples and response.get("raiMediaFilteredReasons"):
            raise JobError(response["raiMediaFilteredReasons"])
        return first_link([(sample.get("video") or {}).get("uri") for sample in samples])

    def download(self, link):
        return http.download(link, self.headers if origin(link) == origin(self.base) else None)
