"""Parses the project file into YAML nodes with their positions. Tags build no objects."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ruamel.yaml.error import StreamMark
    from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

    Node = MappingNode | ScalarNode | SequenceNode

# A real project file nests two deep and repeats nothing.
MAX_NESTING = 10
MAX_ALIASES = 10


class Malformed(Exception):
    def __init__(self, mark: StreamMark | None, message: str, suggestion: str) -> None:
        self.line, self.column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        self.message = message
        self.suggestion = suggestion


def setting_nodes(text: str) -> list[tuple[Node, Node]]:
    """Parse the YAML without building any object from it, so that no tag or alias is obeyed."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    # Text pasted from a web page has no-break spaces, which YAML does not count as spaces.
    text = text.replace("\xa0", " ")
    try:
        _check_limits(YAML(typ="safe", pure=True).parse(text))
        root = YAML(typ="safe", pure=True).compose(text)
    except MarkedYAMLError as error:
        raise _syntax_fault(text, error.problem_mark, error.context_mark) from None
    except ReaderError as error:
        fault = Malformed(None, "This line holds a control character.", "Remove it.")
        fault.line += text.count("\n", 0, error.position)
        fault.column = error.position - text.rfind("\n", 0, error.position)
        raise fault from None
    except (AssertionError, ValueError, OverflowError):  # an unknown %YAML version or \U escape
        raise _syntax_fault(text, None, None) from None
    if root is None or root.tag.endswith(":null"):
        return []
    if root.id != "mapping":
        raise Malformed(
            root.start_mark,
            "The project file must be a list of settings, one on each line.",
            "Write each with a colon and a space, like `title: The Last Ferry`.",
        )
    return list(root.value)


def _check_limits(events: Iterable[Any]) -> None:
    from ruamel.yaml import events as yaml

    depth = aliases = documents = 0
    anchors = set()
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        documents += isinstance(event, yaml.DocumentStartEvent)
        problem = ""
        if isinstance(event, yaml.AliasEvent):
            aliases += 1
        elif anchor := getattr(event, "anchor", None):
            problem = f"has two anchors called `&{anchor}`" if anchor in anchors else ""
            anchors.add(anchor)
        if depth > MAX_NESTING:
            problem = f"is nested deeper than the limit of {MAX_NESTING}"
        elif aliases > MAX_ALIASES:
            problem = f"has more aliases than the limit of {MAX_ALIASES}"
        elif documents > 1:
            problem = "is split into several documents by `---`"
        if problem:
            raise Malformed(
                event.start_mark,
                f"The project file {problem}.",
                "Write each setting out plainly, like `title: The Last Ferry`.",
            )


def _syntax_fault(text: str, problem: StreamMark | None, context: StreamMark | None) -> Malformed:
    """The library's own messages speak of tokens, so name the usual slips instead."""
    # An unclosed quote or bracket, or a missing colon, is only noticed on a later line.
    mark = problem or context
    lines = text.split("\n")
    if context and problem and context.line < problem.line:
        opening = lines[context.line] if context.line < len(lines) else ""
        if opening[context.column :].startswith(('"', "'", "[", "{")) or ": " not in opening + " ":
            mark = context
    line = lines[mark.line] if mark and mark.line < len(lines) else ""
    if "\t" in line:
        suggestion = "YAML does not allow tabs here. Use spaces."
    elif "*" in line or line.count(": ") > 1:
        suggestion = "Put double quotes round a value that holds a colon or starts with `*`."
    else:
        suggestion = (
            "Write `setting: value` with a space after the colon, line the settings up, "
            "and close every quote and bracket."
        )
    return Malformed(mark, "This line of the project file is not valid YAML.", suggestion)


def plain_value(node: Node, *, inside_list: bool = False) -> object:
    """A scalar, a list of scalars and flat maps, or a map of lists of scalars.

    Anything else gives `...`, which is no JSON.
    """
    if node.id == "mapping" and not inside_list:
        if all(key.id == "scalar" and value.id == "sequence" for key, value in node.value):
            return {text_of(key): plain_value(value) for key, value in node.value}
        return ...
    if node.id == "mapping" and inside_list:
        parts = [part for pair in node.value for part in pair]
        if all(part.id == "scalar" for part in parts):
            return {text_of(key): text_of(value) for key, value in node.value}
    if node.id == "sequence" and not inside_list:
        return [plain_value(item, inside_list=True) for item in node.value]
    if node.id == "scalar":
        match str(node.tag).removeprefix("tag:yaml.org,2002:"):
            case "null":
                return None
            case "int":
                with suppress(ValueError):  # 0x1, or thousands of digits
                    return int(node.value)
            case "str" | "timestamp":  # YAML 1.2 has no dates
                return text_of(node)
    return ...


def text_of(node: Any) -> str:
    # An escape can spell half of a surrogate pair, which could never be written out again.
    text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    curly = not node.style and text[:1] == "“" and text.find("”") == len(text) - 1
    return text[1:-1] if curly else text
