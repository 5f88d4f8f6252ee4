"""The lines of `doctor`."""

import os
from collections.abc import Sequence

from mediaconform import styles as bundled
from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.reports.text import printable
from mediaconform.reference.core.errors import MediaError

from .choosing import IMAGE_TOOL, checked_style, verbs_of
from .keys import keys_of


def findings(sources: Sequence[str]) -> list[str]:
    try:
        styles = {source: checked_style(source) for source in sources or bundled.names()}
    except MediaError as error:
        raise UsageError(error.message) from None
    rows = [(name, ", ".join(verbs_of(style)), keys_of(style, os.environ)) for name, style in styles.items()]
    names_width, verbs_width = (max(len(str(row[column])) for row in rows) for column in (0, 1))
    lines = [printable(f"{name:{names_width}}  {verbs:{verbs_width}}  {keys}") for name, verbs, keys in rows]
    if sources:
        return lines
    from ..image_tool import image_finding

    return [*lines, "", printable(f"{IMAGE_TOOL}: {image_finding(os.environ)}")]
