"""A gate's report as JUnit XML: one test case for the verdict, and one for each incident."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from .gate import Report, Result, printable


def write_junit(path: Path, game: str, report: Report, result: Result) -> None:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=printable(f"Glitchwatch: {report.subject}"))

    def add_case(name: str, text: str, problem: str | None) -> None:
        case = SubElement(suite, "testcase", classname=printable(f"glitchwatch.{game}"), name=name)
        (SubElement(case, problem, message=text) if problem else SubElement(case, "system-out")).text = text

    add_case("verdict", report.summary, {Result.FAIL: "failure", Result.INCONCLUSIVE: "error"}.get(result))
    for incident in report.incidents:
        add_case(incident.title, incident.detail, "failure" if incident.grave and result is Result.FAIL else None)
    for total, tag in (("tests", "testcase"), ("failures", "testcase/failure"), ("errors", "testcase/error")):
        suite.set(total, str(len(suite.findall(tag))))
    indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
