"""What can be told of a story's JavaScript from its text: its functions, constants and reach."""

from __future__ import annotations

import re
from collections.abc import Iterator

from questdeck_compiler.interop.twine.expressions import STRING, Function, Language
from questdeck_compiler.interop.twine.values import Value

_COMMENT = re.compile(rf"({STRING})|(?s:/\*.*?\*/)|(?<![:\\])//.*")
_BRACKET = re.compile(rf"{STRING}|[()\[\]{{}};\n]")
_FUNCTION = re.compile(
    r"(?:\bfunction\s+(?P<own>\w+)\s*|(?<![\w.])(?:window\.)?(?P<given>(?:setup\.)?\w+)\s*=\s*"
    r"(?:function\s*\w*\s*)?)\((?P<parameters>[\w\s,]*)\)\s*(?P<arrow>=>)?\s*(?(arrow)|(?=\{))"
)
_MACRO = re.compile(r"Macro\.add(?=\(\s*(\[[^\]]*\]|[\"'][\w-]+[\"']))")
_SETUP = re.compile(r"^(?:window\.)?(setup(?:\.\w+)*)\s*=(?!=)\s*", re.M)
# Whatever may change a variable, leave the passage, or run markup.
_REACHES = re.compile(
    r"\b(?:State|Engine|engine|SugarCube|Harlowe|Wikifier|Story|Config|Macro|variables|temporary"
    r"|eval|wiki|wikiPassage|setPageElement|click|trigger|restart|load|go|story)\b"
    r"|(?<![\w$.])[$_][A-Za-z]|\bsetup[.\w]*\s*(?:[-+*]?=(?!=)|\+\+|--)|data-passage"
)
_STEERS = re.compile(
    r"\b[Ee]ngine\.(?:play|go\w*|backward|forward|state\.set)\(|\b(?:Wikifier|wiki\w*|eval)\("
    r"|navigation\.override|passages\.(?:onProcess|start)|\.click\(\)"
)
_SHORTEST_BODY = 20  # A shorter one may be the text of something else too.
_CALLED = re.compile(r"(?<![\w.$])(?:window\.)?(setup\.\w+|[A-Za-z]\w*)\s*\(")
_BUILT_IN = re.compile(
    r"if|for|while|switch|catch|function|return|jQuery|(set|clear)(Timeout|Interval)|alert|open"
    r"|scroll\w*|parse(Int|Float)|String|Number|Audio|Image|Date|Array|requestAnimationFrame"
)
# SugarCube's manual gives this for a link that returns from a menu of any depth.
_RETURN = re.compile(
    r"if\s*\(\s*!\s*(?:\w+\.passage\.tags|tags\(\))\.(?:includes|contains)\(['\"](\w+)['\"]\)\s*\)"
    r"\s*\{\s*State\.variables\.(\w+)\s*=\s*(?:\w+\.passage\.(?:title|name)|passage\(\));?\s*\}"
)

# Chapel's audio library for Harlowe, under its own heading. It only plays sound.
_AUDIO = re.compile(r"\* Harlowe Audio Library(?s:.{0,2000}?)\*/(?:\s*.{500,})+")


def without_comments(code: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", _AUDIO.sub("*/", code))


class Scripts:
    def __init__(self, codes: list[str]) -> None:
        text = "\n".join(map(without_comments, codes))
        self.returns: list[tuple[str, str]] = _RETURN.findall(text)  # a tag, and a variable
        self.text = _RETURN.sub("", text)
        self.joins_lines = bool(re.search(r"Config\.passages\.nobr\s*=\s*true", text))
        self.functions = dict(self._functions())
        self.macros = {
            name: self.text[found.end() : self._end(found.end())]
            for found in _MACRO.finditer(self.text)
            for name in re.findall(r"[\w-]+", found[1])
        }

    def unread(self, code: str) -> str:
        """The code without what has been understood of it."""
        return _RETURN.sub("", without_comments(code))

    def at_large(self, code: str) -> str:
        """What may run of itself: not its macros, nor the functions that only those call."""
        for body in (*self.macros.values(), *(x.body for x in self.functions.values())):
            code = code.replace(body, "") if len(body) > _SHORTEST_BODY else code
        return self.with_calls(re.sub(r"\bfunction\s+\w+", "function", code))

    def may_steer(self, code: str) -> bool:
        return bool(_STEERS.search(self.at_large(code)))

    def constants(self, language: Language) -> Iterator[tuple[str, Value]]:
        for found in _SETUP.finditer(self.text):
            yield found[1], language.value(self.text[found.end() : self._end(found.end())])

    def is_idle(self, code: str) -> bool:
        """Whether it, and all that it calls, can only change how the page looks and sounds."""
        code = self.with_calls(code)
        called = _CALLED.findall(re.sub(STRING, '""', code))
        is_known = all(name in self.functions or _BUILT_IN.fullmatch(name) for name in called)
        return is_known and not _REACHES.search(code)

    def with_calls(self, code: str) -> str:
        """With the text of each of the story's functions that it may call."""
        codes = [without_comments(code)]
        for each in codes:  # grows as it goes
            bodies = (self.functions[x].body for x in _CALLED.findall(each) if x in self.functions)
            codes += [body for body in dict.fromkeys(bodies) if body not in codes]
        return "\n".join(codes)

    def _functions(self) -> Iterator[tuple[str, Function]]:
        for found in _FUNCTION.finditer(self.text):
            code = self.text[found.end() : self._end(found.end(), is_block=True)].strip()
            body = code[1:-1] if code.startswith("{") else f"return {code}"
            parameters = re.findall(r"\w+", found["parameters"])
            yield found["own"] or found["given"], Function(parameters, body)

    def _end(self, start: int, is_block: bool = False) -> int:
        """Of the statement that starts here. Only so much of a large library is looked at."""
        depth, limit = 0, min(start + 20_000, len(self.text))
        is_block = self.text[start : start + 1] in (("(", "{") if is_block else ("(",))
        for found in _BRACKET.finditer(self.text, start, limit):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            if depth < 0 or (depth == 0 and found[0] in ";\n"):
                return found.start()
            if depth == 0 and is_block:
                return found.end()
        return limit
