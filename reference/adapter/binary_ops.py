"""The ops of the `bytes` capability."""

from base64 import b64decode
from hashlib import sha256

from mediaconform.reference import binary
from mediaconform.reference.adapter.request import Op, Request


async def sniff(request: Request) -> object:
    info = binary.sniff(b64decode(request.message["data"]))
    return {**info.to_json(), "extension": info.extension} if info else {"mimeType": None}


async def validate(request: Request) -> object:
    given = request.message.get("bounds", {})
    bounds = binary.Bounds(given.get("types"), given.get("maxBytes"), given.get("maxEdge"))
    return binary.validate(b64decode(request.message["data"]), bounds).to_json()


async def encode_png(request: Request) -> object:
    message = request.message
    pixels, alpha = b64decode(message["pixels"]), message.get("alpha", False)
    return _digest(binary.encode_png(message["width"], message["height"], pixels, alpha=alpha))


async def insert_text(request: Request) -> object:
    message = request.message
    return _digest(binary.insert_text(b64decode(message["data"]), message["keyword"], message["text"]))


def _digest(file: bytes) -> object:
    return {"size": len(file), "sha256": sha256(file).hexdigest()}


OPS: dict[str, Op] = {
    "sniff": sniff,
    "validate": validate,
    "encodePng": encode_png,
    "insertText": insert_text,
}
