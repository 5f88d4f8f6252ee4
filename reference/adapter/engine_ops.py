"""The ops of the `core` and `recovery` capabilities, on the whole engine."""

from ..core.errors import MediaError
from ..core.verbs import VERBS
from .request import Op, Request, python_name


async def generate(request: Request) -> object:
    """By the typed verb wherever it can make the call, since that is what programs use."""
    engine, verb, args = request.engine(), request.message["verb"], request.args
    arguments = VERBS[verb].arguments if verb in VERBS else ()
    required, known = {each.name for each in arguments if each.required}, {each.name for each in arguments}
    if known and required <= args.keys() <= known:
        named = {python_name(name): value for name, value in args.items()}
        return await getattr(engine, python_name(verb))(**named, **request.options)
    return await engine.generate(verb, args, **request.options)


async def tool(request: Request) -> object:
    name = request.message["tool"]
    for offered in request.engine().tools():
        if offered.name == name:
            return await offered.run(request.message["args"], **request.options)
    raise MediaError("invalid_argument", f'no tool is named "{name}"')


async def tools(request: Request) -> object:
    return [offered.definition() for offered in request.engine().tools()]


async def resume(request: Request) -> object:
    return await request.engine().resume(request.message["handle"], **request.options)


async def cancel_job(request: Request) -> object:
    return await request.engine().cancel_job(request.message["handle"])


OPS: dict[str, Op] = {
    "generate": generate,
    "tool": tool,
    "tools": tools,
    "resume": resume,
    "cancelJob": cancel_job,
}
