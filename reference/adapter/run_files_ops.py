"""The ops of the `run-files` capability."""

from .request import Op

OPS: dict[str, Op] = {}
