"""The ops of the `core` and `recovery` capabilities, on the whole engine."""

from ..core.errors import MediaError
from ..core.verbs import VERBS
from .request import Request, python_name


async def perform(op: str, request: Request) -> object:
    if op == "generate":
        return await _generate(request)
    if op == "tool":
        return await _run_tool(request)
    if op == "tools":
        return [tool.definition() for tool in request.engine().tools()]
    if op == "resume":
        return await request.engine().resume(request.message["handle"], **request.options)
    return await request.engine().cancel_job(request.message["handle"], **request.options)


async def _generate(request: Request) -> object:
    """By the typed verb wherever it can make the call, since that is what programs use."""
    engine, verb, args = request.engine(), request.message["verb"], request.args
    arguments = VERBS[verb].arguments if verb in VERBS else ()
    required, known = {each.name for each in arguments if each.required}, {each.name for each in arguments}
    if known and required <= args.keys() <= known | {"model"}:
        named = {python_name(name): value for name, value in args.items()}
        return await getattr(engine, python_name(verb))(**named, **request.options)
    return await engine.generate(verb, args, **request.options)


async def _run_tool(request: Request) -> object:
    name = request.message["tool"]
    for offered in request.engine().tools():
        if offered.name == name:
            return await offered.run(request.message["args"], **request.options)
    raise MediaError("invalid_argument", f'no tool is named "{name}"')
