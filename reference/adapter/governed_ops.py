"""The ops of the `governed` capability."""

from .request import Op

OPS: dict[str, Op] = {}
