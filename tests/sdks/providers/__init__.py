"""The scenarios: a module for each style that has an SDK."""

from . import bfl, elevenlabs, fal, gemini, luma, openai, replicate, runway, xai

SCENARIOS = [
    scenario
    for module in (openai, gemini, replicate, fal, runway, luma, elevenlabs, bfl, xai)
    for scenario in module.SCENARIOS
]
