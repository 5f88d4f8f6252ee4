"""The output folder of one call: where the host permits it, and the names of its files."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import MediaError
from ..core.values import JsonObject
from ..download.writer import numbered, pending_file, try_folder
from .arguments import TOOL_NAME
from .plan import Plan

MAX_SLUG = 64


@dataclass(frozen=True)
class Permits:
    """What the host allows. Nothing is allowed by default."""

    tools: Sequence[str] = ()
    write: Sequence[str] = ()  # each is `<folder>/**`

    def __post_init__(self) -> None:
        for given in (self.tools, self.write):
            if not isinstance(given, list | tuple) or not all(isinstance(each, str) for each in given):
                raise MediaError("invalid_argument", "permits: tools and write must be lists of strings")
        for pattern in self.write:
            if not pattern.endswith("/**") or "\0" in pattern:
                raise MediaError("invalid_argument", f'permits: write "{pattern}" as <folder>/**')

    @classmethod
    def for_folder(cls, folder: str | os.PathLike[str]) -> "Permits":
        """The least that lets the tool write in that folder."""
        return cls([TOOL_NAME], [(os.fspath(folder) or ".").rstrip("/") + "/**"])


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", text).lower()[:MAX_SLUG].strip("-.") or "image"


def resolved(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Folder:
    """Making one checks the permit, and that the folder can be written."""

    def __init__(self, plan: Plan, permits: Permits) -> None:
        args = plan.args
        stems = (args["filename_prefix"], args["metadata"].get("page_slug"), "image")
        stem = next(each for each in stems if isinstance(each, str))
        self._prefix = f"{slug(stem)}-{plan.provider.name}-{slug(args['model'])}"
        self._given: str = args["output_dir"]
        self._real = resolved(self._given)  # making "a/../b" as it is spelled would make "a" too
        # Resolved now, so that a link made later cannot move them.
        self._permitted = [resolved(pattern.removesuffix("**")) for pattern in permits.write]
        self._require_permit(self._given)
        try_folder(self._real)

    async def save_image(self, content: bytes, index: int, extension: str) -> JsonObject:
        self._require_permit(self._real)
        with pending_file(self._real) as pending:
            pending.write(content)
            variant = f"{self._prefix}-{index}-{pending.sha256[:8]}"
            names = (name for name in numbered(variant, extension) if self._is_permitted(self._real / name))
            name = (await pending.publish(names)).name
        facts = {"size_bytes": pending.size, "sha256": pending.sha256, "variant_id": variant}
        return {"path": self._shown(name), "filename": name, **facts}

    async def save_manifest(self, manifest: JsonObject) -> str:
        digests = "".join(image["sha256"] for image in manifest["images"])
        name = f"{self._prefix}-{hashlib.sha256(digests.encode()).hexdigest()[:8]}.manifest.json"
        self._require_permit(self._real / name)
        text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        with pending_file(self._real) as pending:
            pending.write(text.encode(errors="backslashreplace"))  # which is JSON's escape for half a pair
            await pending.publish([name], replaces=True)
        return self._shown(name)

    def _is_permitted(self, path: str | Path) -> bool:
        return any(map(resolved(path).is_relative_to, self._permitted))

    def _require_permit(self, path: str | Path) -> None:
        if not self._is_permitted(path):
            problem = f"{TOOL_NAME}: {path} is outside the folders that the host lets it write in"
            raise MediaError("path_denied", f"{problem}. Choose another, or add it to permits.write")

    def _shown(self, name: str) -> str:
        folder = self._given if os.path.isdir(self._given) else self._real  # noqa: PTH112
        return os.path.join(folder, name)  # noqa: PTH118 (Path would tidy the caller's spelling)
