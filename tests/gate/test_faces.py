"""Which bundled cases a usual run plays on the tool face."""

from mediaconform.conformance.casefile.faces import with_usual_faces
from mediaconform.conformance.casefile.loading import load_with_sweep


def test_every_topic_and_every_case_about_tools_keeps_the_tool_face():
    both = [case for case in load_with_sweep() if len(case.faces) > 1]

    kept = [case for case in with_usual_faces(both) if len(case.faces) > 1]

    def topics(cases):
        return {
            case.id.rpartition("/")[0] for case in cases if not any("killed" in call for call in case.calls)
        }

    def about_tools(cases):
        return [case.id for case in cases if any(rule.startswith("TOOL-") for rule in case.requirements)]

    assert (topics(kept), about_tools(kept)) == (topics(both), about_tools(both))
    assert len(kept) < len(both) * 0.6
