"""The `assets` capability (specs/assets.md): the `image_generate` tool, which answers with files."""

from .permits import Permits
from .tool import ImageTool

__all__ = ["ImageTool", "Permits"]
