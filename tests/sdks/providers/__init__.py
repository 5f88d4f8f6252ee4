"""The scenarios: a module for each style that has an SDK. Each is imported only when it is needed."""

import importlib

from ..scenario import Scenario

STYLES = ("openai", "gemini", "replicate", "fal", "runway", "luma", "elevenlabs", "bfl", "xai")


def scenarios(*styles: str) -> dict[str, Scenario]:
    modules = (importlib.import_module(f".{style}", __name__) for style in styles or STYLES)
    return {str(scenario): scenario for module in modules for scenario in module.SCENARIOS}
