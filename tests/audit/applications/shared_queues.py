"""Helper: Replicate and fal, the two providers with webhooks."""

import base64
import hmac
import os
from urllib.parse import urlencode

from shared_jobs import JobError, Provider, first_link


class Replicate(Provider):
    def __init__(self, model="black-forest-labs/flux-dev"):
        self.model = model
        self.base = os.environ["REPLICATE_BASE_URL"] + "/v1"
        self.headers = {"Authorization": "Bearer " + os.environ["REPLICATE_API_TOKEN"]}

    def start(self, prompt, webhook=None, tries=3, **inputs):
        body = {"input": {"prompt": prompt, **inputs}}
        if webhook:
            body |= {"webhook": webhook, "webhook_events_filter": ["completed"]}
        return self.submit(f"/models/{self.model}/predictions", body, tries=tries)

    def check(self, job):
        return self.read(self.get(f"/predictions/{job}"))

    @staticmethod
    def read(prediction):
        if prediction.get("status") in ("failed", "canceled", "aborted"):
            raise JobError(prediction.get("error") or prediction["status"])
        return first_link(prediction.get("output")) if prediction.get("status") == "succeeded" else None

    @staticmethod
    def is_signed(headers, body):
        secret = base64.b64decode(os.environ["REPLICATE_WEBHOOK_SECRET"].removeprefix("whsec_"))
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        expected = b"v1," + base64.b64encode(hmac.digest(secret, signed, "sha256"))
        given = headers.get("webhook-signature", "").encode().split()
        return any(hmac.compare_digest(expected, signature) for signature in given)


class Fal(Provider):
    def __init__(self):
        self.base = f"https://{os.environ['FAL_QUEUE_RUN_HOST']}/fal-ai/flux"
        self.headers = {"Authorization": "Key " + os.environ["FAL_KEY"]}

    def start(self, prompt, webhook=None):
        query = "?" + urlencode({"fal_webhook": webhook}) if webhook else ""
        return self.submit("/dev" + query, {"prompt": prompt}, "request_id")

    def result(self, job):
        status = self.get(f"/requests/{job}/status")
        if status.get("error"):
            raise JobError(status["error"])
        return self.get(f"/requests/{job}") if status.get("status") == "COMPLETED" else None

    def check(self, job):
        result = self.result(job)
        if result is None:
            return None
        if any(result.get("has_nsfw_concepts") or []):
            raise JobError("the safety checker blanked the image")
        return first_link([image.get("url") for image in result.get("images") or [] if image])
