"""The ops of the `core` and `recovery` capabilities, on the whole engine."""

from ..core.errors import MediaError
from ..core.verbs import VERBS
from .request import Request, python_name


async def perform(op: str, request: Request) -> object:
    engine, message = request.engine(), request.message
    if op == "generate":
        return await _generate(request)
    if op in ("resume", "cancelJob"):
        return await getattr(engine, python_name(op))(message["handle"], **request.options)
    tools = {tool.name: tool for tool in engine.tools()}
    if op == "tools":
        return [tool.definition() for tool in tools.values()]
    if message["tool"] not in tools:
        raise MediaError("invalid_argument", f'no tool is named "{message["tool"]}"')
    return await tools[message["tool"]].run(message["args"], **request.options)


async def _generate(request: Request) -> object:
    """By the typed verb wherever it can make the call, since that is what programs use."""
    engine, verb, args = request.engine(), request.message["verb"], request.args
    arguments = VERBS[verb].arguments if verb in VERBS else ()
    required, known = {each.name for each in arguments if each.required}, {each.name for each in arguments}
    if known and required <= args.keys() <= known | {"model"}:
        named = {python_name(name): value for name, value in args.items()}
        return await getattr(engine, python_name(verb))(**named, **request.options)
    return await engine.generate(verb, args, **request.options)
