"""The ops of the `recovery` capability."""

from .request import Op, Request


async def resume(request: Request) -> object:
    return await request.engine().resume(request.message["handle"], **request.options)


async def cancel_job(request: Request) -> object:
    return await request.engine().cancel_job(request.message["handle"])


OPS: dict[str, Op] = {"resume": resume, "cancelJob": cancel_job}
