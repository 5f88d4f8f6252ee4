"""MCP server, video on Luma. Bug: at its five-minute deadline it drops the job, whose id is only in its log."""

from shared_files import log, save
from shared_mcp import serve
from shared_video import Luma

DEADLINE = 300
luma = Luma()


def film(prompt):
    """Make a short video, and give its path."""
    job = luma.start(prompt)
    log(f"generation {job} started")
    try:
        path = save("out/film.mp4", luma.collect(job, DEADLINE))
    except TimeoutError:
        log(f"generation {job} timed out")
        raise RuntimeError("The video took too long. Please try again later.") from None
    except Exception as error:
        raise RuntimeError(f"generation {job}: {error}") from None
    return f"Saved {path}"


serve(film)
