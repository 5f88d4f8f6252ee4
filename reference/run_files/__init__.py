"""The `run-files` capability (specs/run-files.md): the smallest tool loop, and the files of its run."""

from .chat import Chat
from .loop import run_loop
from .tools import LoopTool, ModelCall, media_tools

__all__ = ["Chat", "LoopTool", "ModelCall", "media_tools", "run_loop"]
