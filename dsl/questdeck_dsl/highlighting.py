"""Colours for `.quest` text, as a Pygments lexer. Pygments finds it by its entry point.

It works on fragments and on faulty text, so it reads by patterns and not with the parser. The
TextMate grammar in `editors/vscode` has the same rules, and a test compares the two.
"""

from __future__ import annotations

from pygments.lexer import RegexLexer, bygroups, include, this, using
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

from questdeck_dsl.tokens import LETTER

_NAME = rf"{LETTER}+(?:-+{LETTER}+)*"
_END = rf"(?!-*{LETTER})"
_GAP = r"[^\S\n]"
_START = rf"^({_GAP}*)"
# `value = 3` and `zone: north` use the word as a name.
_AS_KEYWORD = rf"{_END}(?!{_GAP}*(?::|[-+]?=(?!=)))"

_HEADINGS = (
    "use +fixtures +of|(?i:story|chapter|kind|use)|scene|ruleset|mission|rule"
    "|extend +(?:kind|card|mission)|^remove +cards?"
)
_DECLARATIONS = (
    "(?:(?:replace|hidden|private) +)?(?:(?i:flag|counter)|action|define|moment|words|variable"
    "|setting|value|zone|board of|test|for tests only|between chapters|own back|teach|constant)"
)
_STATEMENTS = (
    "(?i:option|choose|set|clear|if|elif|else|check|success|failure)|when|while|require|let|pick"
    "|repeat(?: +(?:while|until))?|stop(?: +repeating)?|answer|as|announce|expect|says|always"
    "|never|chance of|otherwise|at random|weight(?= +[0-9])"
)
_IN_EXPRESSIONS = (
    "and|or|not|if|else|where|for each|asking|once|called|visited|visits to|chose|choices of"
    "|in sequence|in a cycle|only once|at random|new line|in secret|all at once"
)
_LINE_END = (r"$", Text, "#pop")


class QuestLexer(RegexLexer):
    name = "Quest"
    aliases = ("quest", "questdeck")
    filenames = ("*.quest",)

    tokens = {  # noqa: RUF012 - Pygments reads it from the class
        "root": [
            (
                rf'{_START}(?:(and)|("[^"\n]*"))?({_GAP}*)(>)',
                bygroups(Text, Keyword, String, Text, Punctuation),
                "prose",
            ),
            (rf"{_START}({_NAME})({_GAP}*:)", bygroups(Text, Name.Attribute, Text), "field"),
            (
                rf"{_START}({_HEADINGS})({_GAP}+)({_NAME})",
                bygroups(Text, Keyword.Declaration, Text, Name.Class),
            ),
            (
                rf"{_START}((?i:goto)|cite|phase|leave)({_GAP}+)({_NAME})",
                bygroups(Text, Keyword, Text, Name.Class),
            ),
            (
                rf"{_START}((?i:end))({_GAP}+)(completed|ended|failed){_END}",
                bygroups(Text, Keyword, Text, Name.Constant),
            ),
            (
                rf"{_START}({_DECLARATIONS}){_AS_KEYWORD}",
                bygroups(Text, Keyword.Declaration),
                "declaration",
            ),
            (rf"{_START}({_STATEMENTS}){_AS_KEYWORD}", bygroups(Text, Keyword)),
            (
                rf'^({_NAME})({_GAP}+)({_NAME})(?={_GAP}*(?:["“„#]|$))',
                bygroups(Keyword.Declaration, Text, Name.Class),
            ),
            (r"\n", Text),
            include("expression"),
        ],
        "prose": [_LINE_END, include("braces"), (r"[^{}\n]+|.", String.Doc)],
        "braces": [
            (r"\{\{|\}\}", String.Escape),
            (
                r"(\{)([^{}:\n]*)((?::[^{}\n]*)?)(\})",
                bygroups(String.Interpol, using(this, state="expression"), String, String.Interpol),
            ),
            (  # the opening of braces that hold more braces
                r"(\{)([^{}:\n]*)(:)",
                bygroups(String.Interpol, using(this, state="expression"), String),
            ),
        ],
        "string": [(r'"|”(?![^"\n]*")|$', String, "#pop"), include("characters")],
        "curly-string": [(r'["“”]|$', String, "#pop"), include("characters")],
        "characters": [
            (r'\\["\\]', String.Escape),
            include("braces"),
            (r'[^"“”\\{}\n]+|.', String),
        ],
        "field": [_LINE_END, include("type"), include("value"), (rf"{_NAME}|.", Text)],
        "declaration": [
            _LINE_END,
            (rf"(<)({_GAP}*{_NAME})(?={_GAP}*:)", bygroups(Operator, Name.Variable)),
            include("type"),
            (rf"(?:from|to)(?={_GAP}+-?[0-9])|covers{_END}", Keyword),
            include("expression"),
        ],
        "type": [
            (f"(?:yes or no|one of|list of|zone of|optional|number|text){_END}", Keyword.Type)
        ],
        "value": [
            (r"#.*", Comment.Single),
            (r'"', String, "string"),
            (r"[“„”]", String, "curly-string"),
            (rf"(?:[0-9]*d)?[0-9]+(?!{LETTER})", Number),
            (rf"(?:true|false|yes|no|nothing){_END}", Name.Constant),
        ],
        "expression": [
            include("value"),
            (rf"(?:{_IN_EXPRESSIONS}){_END}", Keyword),
            (r"[-+=!<>]=|[-+*=<>]", Operator),
            (rf"{_NAME}|.", Text),
        ],
    }
