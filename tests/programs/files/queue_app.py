"""FastAPI with a huey worker, as their tutorials put them together."""

from pathlib import Path

import replicate
from fastapi import FastAPI
from huey import SqliteHuey

app, huey = FastAPI(), SqliteHuey()


@huey.task(retries=1)
def draw(prompt):
    [image] = replicate.run("black-forest-labs/flux-dev", input={"prompt": prompt})
    Path("fox.png").write_bytes(image.read())
    return "fox.png"


@app.post("/images")
def order(prompt: str):
    return draw(prompt).get(blocking=True, timeout=1800)
