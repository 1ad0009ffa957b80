"""Over-approximates, from its text, where unknown code may jump and what it may set."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping

from msgspec import Struct, field

from questdeck_compiler.interop.twine.archives import Passage
from questdeck_compiler.interop.twine.expressions import STRING, VARIABLE, string_of
from questdeck_compiler.interop.twine.markup import LINK, is_computed, link_parts
from questdeck_compiler.interop.twine.scripts import Scripts

_LEADS = re.compile(
    r"\((?:[\w-]*go-?to|redirect|display|link-?storylet)\s*:|<<(?:goto|include|display)\b"
    rf"|<<(?:link|button|click)\s+(?:{STRING}|`[^`]*`|[$_][\w.]+)(?=\s+[^\s>])"
    r"|\b(?:Engine\.play|(?:story|state)\.(?:show|render|display)|[gG]oToPassage|go|menu\.links\.add)\((?!\\)"
    r"|data-passage[\"']?\s*[=,:]|\b(?:link to|embed passage):",
    re.I,
)
_NAMED = re.compile(
    rf"\s*(?:\[\[|(?:\(either:|`?either\()?(?:\s*(?:{STRING})\s*,?)++\s*(?:[)>}}/]|[\w-]+\s*[=:]))"
)
_PICTURE_LINK = re.compile(r"img\[[^\]\n]*+\]\[([^\]\n]++)\]")
_ONLY_VALUES = re.compile(
    r"(?s)\((?:set|put|if|else-?if|unless|print):"
    r"|<<(?:(?:set|if|elseif|print)\s|[=-]|run\s+\$)(?!.*<<)"
)
_COMPUTES = re.compile(
    r"(?:@|sc-eval:)data-passage|navigation\.override|onProcess|data-passage=.[$_]"
)
_BACK = re.compile(
    r"<<(?:back|return)\b|previous\(\)|\([\w-]*undo:|\(history:\s*\)'s last|Engine\.backward"
    r"|\{back link"
)
_BACK_AS_TARGET = re.compile(r"""\s*(?:"[^"]*",\s*)?`?(?:previous\(\)|\(history:\s*\)'s last)""")
_INCLUDES = re.compile(r"(?:display|include|render|embed)\b|Story\.get|\(passage:", re.I)
_WRITES = re.compile(
    r"\b(?:to|into|2?bind|delete)\b|(?<![=!<>])=(?!=)|\+\+|--|[\"']\$"
    r"|<<(?![=/-]|print\b|if\b|else|goto\b)"
)
_SCRIPT = re.compile(r"(?is)(?:<<script>>|<script[^>]*>|<<run\s+(?!\$))(.*)")
_SCRIPTED = re.compile(r"\bvariables\b|\b[gs]etVar\b|\bstate\.set\b")
_BY_NAME = re.compile(r"\b(?:State\.(?:active\.)?variables|variables\(\))\.(?=\w)")
_GOT = re.compile(r"State\.getVar\(\s*[\"']([$\w.]+)[\"']\s*\)")
_ONLY_READS = re.compile(r"<<(?:(?:if|elseif|print|switch|case)\s|[=-]).*?>>|\$[\w.]+\.length\b")
# A script shows a passage, and says which if a string follows.
_SHOWS = re.compile(
    r"(?:Story\.get\((?=[^;]*?\)\.(?:processText|render|text)\b)|setPageElement\([^,;]+,)\s*"
    rf"(?:({STRING})\s*\))?"
)
_CHANGED = re.compile(
    r"(?:\+\+|--|delete\s)\s*[$_](\w+)|[$_](\w+)(?:\.\w+|\[[^\]\n]*\])*?\s*(?:[-+*/]?=(?!=)|\+\+"
    r"|--|\.(?:push|pop|shift|unshift|splice|pluck|delete|sort|shuffle|reverse|set|add|clear)\w*\()"
)
_ANY_VARIABLE = re.compile(r"\]\s*(?:[-+*]?=(?!=)|\+\+|--)|Object\.assign|setVar\(\s*[^\"'\s]")
# Apostrophes in prose would throw a scan for whole strings out of step, so try every quote.
_QUOTED = re.compile(r"""(?=((["'`])(?:(?!\2)[^\\\n]|\\.){1,200}+\2))""")


class Guess(Struct):
    targets: dict[str, str] = field(default_factory=dict)  # passages, with the words of the link
    leads_on: bool = False  # whether it surely holds some way to another passage
    anywhere: bool = False
    back: bool = False
    variables: set[str] = field(default_factory=set)
    any_variable: bool = False


def changed_in(source: str) -> set[str]:
    """The variables that an expression may change as it is worked out."""
    return {one or other for one, other in _CHANGED.findall(source)}


class Guesser:
    def __init__(
        self, passages: Mapping[str, Passage], widgets: Mapping[str, str], scripts: Scripts
    ) -> None:
        self._passages, self._widgets, self._scripts = (
            passages,
            scripts.macros | {**widgets},
            scripts,
        )
        self._known: dict[str, Guess] = {}

    def __call__(self, source: str) -> Guess:
        if source not in self._known and (code := _SCRIPT.fullmatch(source)):
            self._known[source] = guess = self.of_script(self._scripts.with_calls(code[1]))
            guess.variables |= changed_in(source)
        if source not in self._known:
            self._known[source] = guess = Guess()
            sources, seen = [source], {source}
            for each in sources:  # grows by the widgets and passages that it may run
                more = [self._widgets.get(name, "") for name in re.findall(r"<<([\w-]+)", each)]
                more += self._ways(each, guess)
                self._writes(each, guess)
                sources += [text for text in dict.fromkeys(more) if text not in seen]
                seen.update(more)
        return self._known[source]

    def of_script(self, code: str) -> Guess:
        """Unlike a macro, a script is taken to lead somewhere only if it has a way to."""
        guess = Guess()
        self._writes(code, guess)
        if (
            _LEADS.search(code)
            or _COMPUTES.search(code)
            or re.search(r"[\"'`]\[\[|\bwiki\w*\([\"'`]<<", code)
        ):
            self._ways(code, guess)
        for shown in _SHOWS.finditer(self._scripts.at_large(code)):
            if (name := string_of(shown[1] or "")) is None:
                guess.anywhere = True
            elif name in self._passages:
                guess.targets.setdefault(name, name)
                guess.leads_on = True
        guess.back = False
        return guess

    def _ways(self, source: str, guess: Guess) -> list[str]:
        """Gives the texts of the passages that it may include."""
        named: dict[str, str] = {}
        for link in re.finditer(LINK, source):
            words, target, _ = link_parts(link["inside"])
            target = target if target in self._passages else target.strip()
            named[target] = words
            guess.leads_on |= target in self._passages
            if target not in self._passages and is_computed(target):
                guess.anywhere |= not _BACK_AS_TARGET.match(target)
        for quoted in _QUOTED.finditer(source):
            name = html.unescape(string_of(quoted[1]) or quoted[1][1:-1])
            named.setdefault(name, name)
        for word in re.findall(r"<<[\w-]+\s+(\w+)\s*>>", source):
            named.setdefault(word, word)
        for target in _PICTURE_LINK.findall(source):
            named.setdefault(target, target)
            guess.leads_on = True
            guess.anywhere |= target not in self._passages and is_computed(target)
        for way in _LEADS.finditer(source):
            guess.leads_on = True
            if not (_NAMED.match(source, way.end()) or _BACK_AS_TARGET.match(source, way.end())):
                guess.anywhere = True
                guess.any_variable |= bool(_INCLUDES.search(way[0]))
        guess.anywhere |= bool(_COMPUTES.search(source))
        guess.back |= bool(_BACK.search(source))
        guess.leads_on |= guess.back or guess.anywhere
        includes = bool(_INCLUDES.search(source))
        if _ONLY_VALUES.match(source) and not (guess.leads_on or includes):
            return []  # A name that is only a value leads nowhere until other code follows it.
        named = {name: words for name, words in named.items() if name in self._passages}
        guess.targets = named | guess.targets
        return (
            [self._passages[name].text for name in named] if includes or not guess.leads_on else []
        )

    def _writes(self, source: str, guess: Guess) -> None:
        if _SCRIPTED.search(source):
            named = _GOT.sub(r"\1", _BY_NAME.sub("$", source))
            guess.variables |= changed_in(named)
            if _SCRIPTED.search(named):  # They are reached in some other way too.
                guess.variables.update(re.findall(r"\w+", source))
                guess.any_variable |= bool(_ANY_VARIABLE.search(source))
        elif _WRITES.search(source):
            # Copying a variable into another leaves it as it was.
            only = re.fullmatch(
                rf"(?:\(set:|<<set)\s*({VARIABLE}|_\w+)[^=$]*?(?:\bto\b|=)(.*)", source
            )
            written = only[1] if only and not _WRITES.search(only[2]) else source
            written = _ONLY_READS.sub("", written)
            guess.variables |= changed_in(source)
            guess.variables.update(name[1:] for name in re.findall(r"(?<!\w)[$_]\w+", written))
