"""Only the fork server imports this."""

from .adapter import warm_up

warm_up()
