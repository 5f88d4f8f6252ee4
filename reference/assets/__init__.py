"""The `assets` capability (specs/assets.md): the `image_generate` tool, which answers with files."""

from .folder import Permits
from .tool import ImageTool

__all__ = ["ImageTool", "Permits"]
