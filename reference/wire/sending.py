"""The sending half of a wire call: its variant, parameters, input files and requests.

Invariant: all that can be refused without the network is refused before the first request, which may be
an input's fetch or upload. Neither is a start, so neither may be charged.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..core import values
from ..core.errors import MediaError, NotJsonError
from ..core.host import Host, Options
from ..core.http import Request
from ..core.values import JsonObject
from ..download.call import DownloadingCall
from ..download.guard import AddressGuard
from ..safety.caps import capped_body
from . import steps
from .inputs import MAX_INPUT_BYTES, NATIVE, FileParameter
from .selectors import Reading
from .templates import File, Files, Scope


class SendingCall(DownloadingCall):
    def __init__(
        self, host: Host, style: JsonObject, verb: str, args: Mapping[str, Any], options: Options
    ) -> None:
        super().__init__(host, style, verb, args, options)
        self.is_wire = steps.is_wire(self.entry)
        self.params: JsonObject = self.entry.get("params", {})
        self.named: dict[str, Any] = {}  # what the start's slots are filled from
        self.sources = {name: self.args[name] for name in self.args if "file" in self.params.get(name, ())}
        # The checks of the layers below know only JSON, so there a path or bytes stands as a string.
        self.args |= {name: _as_json(source) for name, source in self.sources.items()}

    @classmethod
    def accepted_arguments(cls, entry: JsonObject) -> Collection[str]:
        return list(entry["params"]) if steps.is_wire(entry) else super().accepted_arguments(entry)

    # Before the first request

    def check_arguments(self) -> None:
        super().check_arguments()
        if self.resumed:
            return
        self.start_step = self.choose_start()
        if not self.is_wire:
            return
        used = steps.names_in(self.start_step)
        for name in self.args:
            if name not in used:
                message = f'{self.verb}: argument "{name}" cannot be used with the others that were given'
                raise MediaError("invalid_argument", message)
        for name, rules in sorted(self.params.items()):
            if rules.get("required") and self.args.get(name, rules.get("default")) is None:
                raise MediaError("invalid_argument", f'{self.verb}: argument "{name}" is required')
        self.named = {name: self.value_of(name) for name in sorted(used)}
        # A trial with stand-ins for the files finds every fault that is not in their bytes.
        stand_ins = {
            name: Files(self._stand_in(name, file) for file in self.named[name]) for name in self.sources
        }
        self.step_request(self.start_step, Scope(self.verb, self.named | stand_ins), "POST", self.extras)

    def _stand_in(self, name: str, file: File | str) -> File | str:
        encoding = self.params[name]["file"]
        if encoding == "upload" or (isinstance(file, str) and self.file_parameter(name).passes_urls):
            return "ref"
        return File(name, "image/png", b"\0", encoding)

    def choose_start(self) -> JsonObject:
        wanted = self.options.get("variant")
        for variant in self.entry.get("variants", ()):
            if variant["name"] == wanted if wanted else variant.get("when") in self.args:
                return dict(variant["start"])
        if wanted:
            raise MediaError("invalid_argument", f'{self.verb}: this style has no variant "{wanted}"')
        return dict(self.entry["start"])

    def value_of(self, name: str) -> Any:
        rules = self.params[name]
        if "file" in rules:
            return Files(self.file_parameter(name).take(self.sources[name]) if name in self.sources else ())
        value = self.args.get(name, rules.get("default"))
        if value is None or "map" not in rules:
            return value
        if (key := values.as_text(value)) not in rules["map"]:
            message = f'{self.verb}: argument "{name}" must be one of: {", ".join(rules["map"])}'
            raise MediaError("invalid_argument", message)
        return rules["map"][key]

    def file_parameter(self, name: str) -> FileParameter:
        cap = self.options.get("max_input_bytes", MAX_INPUT_BYTES)
        return FileParameter(self.verb, name, self.params[name], self.options.get("input_dirs", ()), cap)

    # Input files

    async def start(self) -> Any:
        for name in self.sources:
            self.named[name] = await self._fetched(self.file_parameter(name))
        for name in self.sources:
            if self.params[name]["file"] == "upload":
                files = self.named[name]
                self.named[name] = Files([await self.upload(f) if isinstance(f, File) else f for f in files])
        return await super().start()

    async def _fetched(self, parameter: FileParameter) -> Files:
        files = list(self.named[parameter.name])
        for index, file in enumerate(files):
            if isinstance(file, str) and not parameter.passes_urls:
                files[index] = parameter.checked(await self._fetch(file, parameter), index)
        return Files(files)

    async def _fetch(self, url: str, parameter: FileParameter) -> bytes:
        """A model may have written the URL, so even the base origin gets no key and no exception."""
        guard = AddressGuard(self.verb, self.options.get("allow_private_origins", ()))
        async with self.session.open(Request("GET", url, {}, (), before_hop=guard)) as response:
            if response.status_code != 200:
                raise parameter.fault("invalid_argument", f"cannot be fetched: HTTP {response.status_code}")
            return b"".join(
                [piece async for piece in capped_body(response, parameter.cap, self.verb, "maxInputBytes")]
            )

    async def upload(self, file: File) -> str:
        named: dict[str, Any] = {"file": file}
        for step in self.entry["upload"]:
            request = self.step_request(step, Scope(self.verb, named, "provider_error"), "POST")
            with suppress(*() if "capture" in step else (NotJsonError,)):
                named |= self.captured(step, await self.exchange(request))
        if "ref" not in named:
            raise MediaError("provider_error", f'{self.verb}: the upload gave no "ref" for the file')
        return str(named["ref"])

    # Requests

    @property
    def extras(self) -> JsonObject:
        return self.options.get("provider_options", {})

    def start_request(self) -> Request:
        if not self.is_wire:
            return super().start_request()
        return self.step_request(self.start_step, Scope(self.verb, self.named), "POST", self.extras)

    def step_request(
        self, step: JsonObject, scope: Scope, default_method: str, extras: JsonObject | None = None
    ) -> Request:
        url = steps.url_of(step, scope, self.style["baseUrl"])
        body, content_type = steps.body_of(step, scope, extras or {})
        request = self.request(step.get("method", default_method), url, body)
        headers = {**request.headers, **steps.headers_of(step, scope)}
        if content_type:
            headers = {name: value for name, value in headers.items() if name.lower() != "content-type"}
        request = replace(request, headers=headers, content_type=content_type or request.content_type)
        return self.guarded(request) if "url" in step else request

    def captured(self, step: JsonObject, reply: Any) -> dict[str, str]:
        texts = {name: Reading(reply).text(selector) for name, selector in step.get("capture", {}).items()}
        return {name: text for name, text in texts.items() if text}


def _as_json(source: Any) -> Any:
    if isinstance(source, list):
        return ["" if isinstance(item, NATIVE) else item for item in source]
    return "" if isinstance(source, NATIVE) else source
