"""The ops of the `bytes` capability."""

from base64 import b64decode
from hashlib import sha256

from .. import binary
from .request import Request


async def perform(op: str, request: Request) -> object:
    message = request.message
    data = b64decode(message["pixels" if op == "encodePng" else "data"])
    if op == "sniff":
        info = binary.sniff(data)
        return {**info.to_json(), "extension": info.extension} if info else {"mimeType": None}
    if op == "validate":
        given = message.get("bounds", {})
        bounds = binary.Bounds(given.get("types"), given.get("maxBytes"), given.get("maxEdge"))
        return binary.validate(data, bounds).to_json()
    if op == "encodePng":
        png = binary.encode_png(message["width"], message["height"], data, alpha=message.get("alpha", False))
    else:
        png = binary.insert_text(data, message["keyword"], message["text"])
    return {"size": len(png), "sha256": sha256(png).hexdigest()}
