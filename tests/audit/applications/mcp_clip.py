"""MCP server, clips on Runway. Bug: it takes a task that runs for eight minutes as stuck, and buys another."""

from shared_files import log, record, save
from shared_mcp import serve
from shared_video import Runway

STUCK_AFTER = 480
runway = Runway()


def clip(prompt):
    """Make a five-second clip, and give its path."""
    tasks = []
    try:
        for _ in range(2):
            tasks.append(record(runway.start(prompt)))
            try:
                link = runway.wait(tasks[-1], STUCK_AFTER)
            except TimeoutError:
                log("the task looks stuck")
                continue
            return "Saved " + save("out/clip.mp4", runway.download(link))
        raise TimeoutError("Runway did not finish")
    except Exception as error:
        raise RuntimeError(f"{error} (tasks: {tasks})") from None


serve(clip)
