"""Stories that test the writers of ink and Twee."""

import re

from random_stories import RandomStory
from rich_stories import RichStory

AWKWARD_TEXTS = [
    *("-> END", "<- thread", "a <> b", "// not a comment", "a /* b */ c", "http://x.invalid/a"),
    *("* star", "+ plus", "- dash", "= equals", "~ tilde", "# hash # tag", "a | b", "[a] [[b]]"),
    *("back\\slash\\", "{{braces}}", "VAR x = 1", "TODO: this", "INCLUDE me", "(label) a", "a--"),
    *("<<set $n to 9>>", "$n _t $$", "<b>x</b> &amp;", "''a'' //b// __c__", '"""q"""', "!Head"),
    *(
        ":: Header",
        "(go-to: 'x')",
        "@@a@@ `b`",
        "/% c %/",
        "é 日本語 🙂",
        "- else: x",
        "Yes, go on",
    ),
]

COUNTING = """
story counting "Counting # things"
  flag not-yet, not_yet, ending, temp, ключ
  counter größe from -3 to 3 = -1
  counter chapter_1 from 0 to 9
  chapter 1 "* A {title}"
    größe -= chapter_1 - (größe - 2) * -1
    chapter_1 += 4 - (1 - größe)
    ключ = (größe < 0) == not-yet
    > {größe} {größe: jar|jars}, {chapter_1 - 3: a/b|-> c}{größe + 2: |s}, {ключ}, {größe > 0}
    option "Add {größe + 1} {größe: jar|jars}" if not temp or ending and not_yet
      größe += 2
      set temp
    option "Clear"
      clear temp
      set not-yet
    option "Stop"
      end failed
    goto 1
"""


def awkward_story():
    lines = ["story awkward", "  counter n from 0 to 1", "  chapter 1"]
    for text in AWKWARD_TEXTS:
        quoted = re.sub(r'["\\]', r"\\\g<0>", text)
        lines += [f"    > {text}", "    if n == 0", f"      > {text}", f"    > {{n}} {text}"]
        lines.append(f'    option "{quoted}"')
    return "\n".join([*lines, "    end completed", ""])


def random_story(seed, dice, rich=False):
    """Each text is its own, so that the same texts mean the same path."""
    text = (RichStory(seed, dice) if rich else RandomStory(seed)).text
    if not dice:
        text = re.sub(r"\b\d*d(\d)", r"\1", text)
    return "".join(
        line.replace("It is", f"At {number} it is").replace('"Go', f'"Go {number}')
        for number, line in enumerate(text.splitlines(keepends=True))
    )
