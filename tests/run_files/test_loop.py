import asyncio
import re

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layer_kit import NOWHERE

from mediaconform.reference import Host, MediaError
from mediaconform.reference.run_files import Chat, LoopTool, run_loop
from mediaconform.reference.run_files.tools import by_wire_name

CHAT = Chat(NOWHERE, "m1")


def model_that_calls_draw(arguments="{}"):
    call = {"id": "c1", "function": {"name": "draw", "arguments": arguments}}
    messages = iter([{"tool_calls": [call]}, {"content": "done"}])

    def answer(request):
        return httpx.Response(200, json={"choices": [{"message": next(messages)}]})

    return Host(transport=lambda: httpx.MockTransport(answer), env={})


def tool(answer=None, name="draw", **more):
    async def run(call):
        if isinstance(answer, BaseException):
            raise answer
        return answer

    return LoopTool(name, "Draws.", {"type": "object"}, run, **more)


@given(
    st.lists(
        st.builds(str.__add__, st.sampled_from(["", "x" * 62]), st.text("a._2é", min_size=1)), unique=True
    )
)
def test_every_tool_gets_a_wire_name_of_its_own(names):
    named = by_wire_name([tool(name=name) for name in names])

    assert [each.name for each in named.values()] == names
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in named)


async def test_a_governed_tool_makes_the_run_governed():
    tools = [tool(spending="paid"), tool(name="image.generate", spending="governed")]

    with pytest.raises(MediaError, match="draw would spend without approval"):
        await run_loop(CHAT, "a fox", tools, model_that_calls_draw())


async def test_an_error_that_states_its_cost_is_on_the_ledger():
    error = MediaError("invalid_media", "one of two images is broken")
    error.details["cost_usd"] = 0.25

    result = await run_loop(CHAT, "a fox", [tool(error)], model_that_calls_draw())

    assert (result["costUsd"], result["toolCalls"][0]["isError"]) == (0.25, True)


@pytest.mark.parametrize("cost", [float("nan"), float("inf"), 10**400])
async def test_a_cost_that_is_not_finite_does_not_spoil_the_sum(cost):
    result = await run_loop(CHAT, "a fox", [tool({"output": "", "cost_usd": cost})], model_that_calls_draw())

    assert result["costUsd"] == 0


@pytest.mark.parametrize("answer", [None, "drawn", {"parts": "fox.png"}, {"parts": ["fox.png"]}])
async def test_a_misshapen_answer_is_the_tools_error(answer):
    result = await run_loop(CHAT, "a fox", [tool(answer)], model_that_calls_draw())

    assert "must answer with an object" in result["toolCalls"][0]["output"]
    assert (result["text"], result["files"]) == ("done", [])


async def test_arguments_that_nest_without_end_run_no_tool():
    result = await run_loop(
        CHAT, "a fox", [tool({"output": "drawn"})], model_that_calls_draw('{"a":' * 100_000)
    )

    assert result["toolCalls"][0]["output"] == "the arguments are not a JSON object"


async def test_a_cancelled_tool_cancels_the_run():
    with pytest.raises(asyncio.CancelledError):
        await run_loop(CHAT, "a fox", [tool(asyncio.CancelledError())], model_that_calls_draw())


@pytest.mark.parametrize(
    ("chat", "said"),
    [(Chat("models", "m1"), r"http\(s\) URL"), (Chat(NOWHERE, "m1", "CHAT_KEY"), "Set CHAT_KEY")],
)
async def test_a_chat_that_is_set_up_wrongly_says_how(chat, said):
    with pytest.raises(MediaError, match=said):
        await run_loop(chat, "a fox", [], model_that_calls_draw())
