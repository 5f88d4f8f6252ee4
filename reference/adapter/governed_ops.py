"""The ops of the `governed` capability. The layer is imported only by those that run."""

from .request import Op, Request


def _op(name: str) -> Op:
    async def run(request: Request) -> object:
        from .governed_host import GovernedHost

        with GovernedHost(request) as host:
            return await getattr(host, name)()

    return run


OPS: dict[str, Op] = {
    "roster": _op("roster"),
    "dispatch": _op("dispatch"),
    "dispatchAll": _op("dispatch_all"),
    "decide": _op("decide"),
    "seedArtifacts": _op("seed_artifacts"),
    "listArtifacts": _op("list_artifacts"),
}
