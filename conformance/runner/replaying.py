"""Plays a written case on one face: its script answers, and each call is compared with what it expects."""

from mediaconform.fake_server.clocks import Clock
from mediaconform.fake_server.server import FakeServer

from ..casefile.call import Call
from ..judge.outcome import judge_answer
from ..judge.verdict import judge_call
from ..judge.written_harms import harms_in_call, starts_in
from .face_run import FaceRun, NoSuchValue, Notify, Played


async def replay(run: FaceRun) -> None:
    case = run.case
    fake = FakeServer(case.setting.origins, case.down)

    def begin(call: Call, clock: Clock, notify: Notify) -> None:
        fake.play(call.playbook, clock, notify)

    async with fake, run.against(fake):
        for _ in case.calls:
            try:
                await run.call(begin, lambda: case.setting.has_folders)
            except NoSuchValue as error:
                run.played[-1].problems.append({"where": str(error), "message": "is missing"})
                return
            # Before any listening, so that a case that was too slow is played again.
            _judge(run, run.played[-1])
            if len(run.played) == len(case.calls) and await run.listen():
                run.played[-1].problems.clear()
                _judge(run, run.played[-1])
            if not _can_go_on(run, run.played[-1]):
                return


def _judge(run: FaceRun, played: Played) -> None:
    case, call = run.case, played.call
    if played.ending == "answered":
        played.problems.extend(judge_call(case, played.styles, call, run.face, played.evidence))
    paid_before = any(
        (earlier.call.args, earlier.call.input) == (call.args, call.input)
        and starts_in(case, earlier.evidence.requests)
        for earlier in run.played[:-1]
    )
    hides_keys = "safety" in run.worker.identity.capabilities
    played.problems[:0] = harms_in_call(
        case, call, played.evidence, hides_keys=hides_keys, paid_before=paid_before
    )


def _can_go_on(run: FaceRun, played: Played) -> bool:
    """A wrong header must not hide a harm in a later call. After a wrong answer those would mean nothing."""
    if played.ending != "answered":
        return False
    if not played.problems:
        return True
    wrong_answer = any(
        judge_answer(played.call, played.styles, run.case.needs, run.face, played.evidence.answer)
    )
    return not wrong_answer
