"""The base of the values that read themselves from a style's JSON, so that each key is named only once."""

from dataclasses import FrozenInstanceError


class Frozen:
    """An attribute can be set only once. All the calls of an engine share these values."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            raise FrozenInstanceError(f"cannot assign to {name}")
        super().__setattr__(name, value)
