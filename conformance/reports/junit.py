"""A report as JUnit XML: a suite for each port. Whatever fails the gate is a failure here too."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .audits import finding_of_case
from .model import CaseReport, Cause, PortReport, Report, is_audit, objections, run_objections, scope
from .terminal import cause_title, harm_sentences, plain_case, plain_cause, remarks, risk_sentences
from .text import first_problem, printable

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name="mediaconform")
    root.extend([_suite(port) for port in report["ports"]])
    if sentences := run_objections(report):
        SubElement(root, "testsuite", name="mediaconform").extend(list(_gate("mediaconform", sentences)))
    for element in (root, *root):
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    del root.attrib["skipped"]  # Jenkins's schema has it on suites only
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _suite(port: PortReport) -> Element:
    name = printable(port["name"])
    suite = Element("testsuite", name=name, time=_seconds(port.get("durationMs", 0)))
    properties = SubElement(suite, "properties")
    facts = {
        "version": port.get("version"),
        "capabilities": " ".join(port["capabilities"]),
        "scope": scope(port),
        "harms": " ".join(port["harms"]),
        "risks": " ".join(port["risks"]),
    }
    causes = [("cause", f"{cause_title(cause, port)}: {cause['summary']}") for cause in port["causes"]]
    for key, value in (*facts.items(), *causes):
        if value:
            SubElement(properties, "property", name=key, value=printable(value))
    cause_of = {id: cause for cause in port["causes"] for id in cause["cases"]}
    suite.extend([_case(case, port, cause_of.get(case["id"])) for case in port["cases"]])
    suite.extend(list(_gate(name, objections(port))))
    sentences = [*harm_sentences(port), *risk_sentences(port)]
    told = [*map(printable, sentences), *(plain_cause(cause, port) for cause in port["causes"])]
    told += map(printable, remarks(port))
    if told:
        SubElement(suite, "system-out").text = "\n\n".join(told)
    return suite


def _case(case: CaseReport, port: PortReport, cause: Cause | None) -> Element:
    group = printable(".".join([port["name"], *case["id"].split("/")[:-1]]))
    time = _seconds(case.get("durationMs", 0))
    element = Element("testcase", classname=group, name=printable(case["id"]), time=time)
    if case["verdict"] == "unsupported":
        lacking = ", ".join(name for name in case["needs"] if name not in port["capabilities"])
        SubElement(element, "skipped", message=printable(f"unsupported: needs {lacking}"))
    elif case["verdict"] == "known-failure":
        SubElement(element, "skipped", message=printable(f"known failure: {case.get('reason', '')}"))
    elif case["verdict"] == "warn":
        SubElement(element, "system-out").text = plain_case(case, port)
    elif cause:
        tag = "failure" if case["verdict"] == "fail" else "error"
        message = finding_of_case(case).title if is_audit(port) else first_problem(case, cause["requirement"])
        outcome = SubElement(element, tag, message=printable(message), type=case["verdict"])
        outcome.text = plain_case(case, port)
    return element


def _gate(suite_name: str, sentences: list[str]) -> Iterator[Element]:
    for sentence in map(printable, sentences):
        element = Element("testcase", classname=f"{suite_name}.gate", name=sentence, time="0")
        SubElement(element, "failure", message=sentence, type="gate").text = sentence
        yield element


def _seconds(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.3f}"
