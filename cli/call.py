"""`mediaconform call`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

_BYTES: dict[str, Any] = {"type": click.IntRange(1), "metavar": "N"}


class _Call(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:  # a script reads JSON, whatever went wrong
            from .calling.running import refuse

            sys.exit(refuse(f"{error.format_message()} See mediaconform call --help."))


@click.command("call", cls=_Call)
@click.argument("name")
@click.option("--style", metavar="NAME_OR_PATH", help="By default the only bundled style whose key is set.")
@click.option("--arg", "args", multiple=True, metavar="KEY=VALUE", help="Or KEY:=JSON, or KEY:=@FILE.json.")
@click.option("--out", type=Path, metavar="DIR", help="Save the files here, not in the current folder.")
@click.option("--no-save", is_flag=True, help="Print URLs and inline media, and fetch nothing.")
@click.option("--base-url", metavar="URL", help="Use this in place of the style's baseUrl.")
@click.option(
    "--allow-private-origin",
    "private_origins",
    multiple=True,
    metavar="URL",
    help="Let files come from here.",
)
@click.option(
    "--provider-option",
    "provider_options",
    multiple=True,
    metavar="KEY=VALUE",
    help="Add a field to the start's body. A.B names a nested one.",
)
@click.option("--variant", metavar="NAME", help="Use this variant of the style's start.")
@click.option("--timeout", type=click.IntRange(1, 10**7), metavar="SECONDS", help="By default the style's.")
@click.option("--max-download-bytes", **_BYTES, help="The cap for each saved file.")
@click.option("--max-response-bytes", **_BYTES, help="The cap for each reply.")
@click.option("--max-input-bytes", **_BYTES, help="The cap for each input file.")
@click.option("--resume", metavar="HANDLE", help="Wait for a job that has started: JSON, or @FILE.")
@click.option("--cancel", metavar="HANDLE", help="Stop that job at the provider.")
@click.option("--record", type=Path, metavar="FILE", help="Write the exchange as a case, without secrets.")
def command(**given: Any) -> None:
    """Make one call through the reference engine, and print its result as JSON. The provider may charge for it.

    NAME is a verb (image, video, speech, transcribe, cloneVoice, talking), a verb's tool such as generate_image,
    image_generate, image.generate or video.generate. An input file is a path or a URL; repeat --arg for several.

    \b
      mediaconform call image --style openai --arg prompt='a fox' --out foxes

    Exit status: 0 done, 1 the call failed, 2 bad usage or input, 130 interrupted.
    """
    from .calling.order import CommandLine
    from .calling.running import run

    sys.exit(run(CommandLine(**given).with_defaults_from(os.environ)))
