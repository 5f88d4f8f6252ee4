"""The output folder of one call: the names of its files, and the permit check before each is touched."""

import hashlib
import json
import os
import re
from collections.abc import Iterable

from ..core.values import JsonObject
from ..download.writer import numbered, pending_file, try_folder
from .permits import Boundary, resolved
from .plan import Plan

MAX_SLUG = 64


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", text).lower()[:MAX_SLUG].strip("-.") or "image"


class Folder:
    def __init__(self, plan: Plan, boundary: Boundary) -> None:
        args = plan.args
        stems = (args["filename_prefix"], args["metadata"].get("page_slug"), "image")
        stem = next(each for each in stems if isinstance(each, str))
        self._prefix = f"{slug(stem)}-{plan.provider.name}-{slug(args['model'])}"
        self._given: str = args["output_dir"]
        self._real = resolved(self._given)  # making "a/../b" as it is spelled would make "a" too
        self._boundary = boundary

    def prepare(self) -> None:
        self._boundary.require(self._given)
        try_folder(self._real)

    async def save_image(self, content: bytes, index: int, extension: str) -> JsonObject:
        self._boundary.require(self._real)
        with pending_file(self._real) as pending:
            pending.write(content)
            variant = f"{self._prefix}-{index}-{pending.sha256[:8]}"
            names = (name for name in numbered(variant, extension) if self._real / name in self._boundary)
            name = (await pending.publish(names)).name
        facts = {"size_bytes": pending.size, "sha256": pending.sha256, "variant_id": variant}
        return {"path": self._shown(name), "filename": name, **facts}

    async def save_manifest(self, manifest: JsonObject, digests: Iterable[str]) -> str:
        name = f"{self._prefix}-{hashlib.sha256(''.join(digests).encode()).hexdigest()[:8]}.manifest.json"
        self._boundary.require(self._real / name)
        text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        with pending_file(self._real) as pending:
            pending.write(text.encode(errors="backslashreplace"))  # which is JSON's escape for half a pair
            await pending.replace(name)
        return self._shown(name)

    def _shown(self, name: str) -> str:
        folder = self._given if os.path.isdir(self._given) else self._real  # noqa: PTH112
        return os.path.join(folder, name)  # noqa: PTH118 (Path would tidy the caller's spelling)
