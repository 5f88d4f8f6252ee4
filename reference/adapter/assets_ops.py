"""The ops of the `assets` capability."""

from .request import Op

OPS: dict[str, Op] = {}
