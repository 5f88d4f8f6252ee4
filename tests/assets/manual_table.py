"""Prints the table of arguments for docs/image-tool.md: `python tests/assets/manual_table.py`."""

import json

from mediaconform.reference.assets.arguments import Argument
from mediaconform.reference.assets.tool import ImageTool


def argument_table() -> str:
    head = ["| Argument | Type | Default | Meaning |", "|---|---|---|---|"]
    return "\n".join([*head, *map(_row, ImageTool().arguments.values())])


def _row(row: Argument) -> str:
    default = "" if row.default is None else f"`{json.dumps(row.default)}`"
    words = [row.description]
    if row.choices:
        words.append(f"One of: {', '.join(row.choices)}.")
    if row.range:
        words.append(f"From {row.range[0]} to {row.range[1]}.")
    if row.instead:
        subject = "It" if row.type is None else f"`{json.dumps(row.reserved)}`"
        words.append(f"{subject} is reserved. {row.instead}.")
    return (
        f"| `{row.name}` | {row.type or ''} | {'required' if row.required else default} | {' '.join(words)} |"
    )


if __name__ == "__main__":
    print(argument_table())
