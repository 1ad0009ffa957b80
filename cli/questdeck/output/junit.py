"""Test results as the JUnit XML that CI services read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from questdeck.output.tests import explained
from questdeck_compiler.testing.suite import Result

# What XML cannot hold, even as a character reference, and what a terminal would obey.
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def document(results: Sequence[Result]) -> bytes:
    root = Element("testsuites", _totals("questdeck", results))
    for file, group in groupby(results, lambda result: result.file):
        members = list(group)
        # Jenkins's schema lets a suite name its file, but not a case.
        suite = SubElement(root, "testsuite", _totals(file, members), file=_safe(file))
        for result in members:
            case = SubElement(suite, "testcase", name=_safe(result.title), classname=_safe(file))
            case.set("time", f"{result.seconds:.3f}")
            if result.failure:
                failure = SubElement(case, "failure", message=_safe(result.failure.message))
                failure.text = _safe("\n".join(explained(result.failure)))
    indent(root)
    written: bytes = tostring(root, "us-ascii", xml_declaration=True)
    return written.replace(b"##[", b"##&#91;") + b"\n"  # as in `terminal.print_json`


def _totals(name: str, results: Sequence[Result]) -> dict[str, str]:
    return {
        "name": _safe(name),
        "tests": str(len(results)),
        "failures": str(sum(result.failure is not None for result in results)),
        "errors": "0",
        "time": f"{sum(result.seconds for result in results):.3f}",
    }


def _safe(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
