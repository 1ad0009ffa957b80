"""Makes a game smaller, a block of lines at a time, for as long as it keeps its disagreement."""

import re

_HEADINGS = ("use ", "ruleset ", "mission ", "story ")
_TURN = "  replace action take a turn"  # Without it, rules are not yet a game.


def shrunk(files, still_fails):
    for name in [name for name in files if name != "rules.quest"]:
        fewer = {other: text for other, text in files.items() if other != name}
        files = fewer if still_fails(fewer) else files
    before = None
    while files != before:
        before = files
        for name in sorted(files, key=lambda name: name == "rules.quest"):
            files = _shrunk_file(files, name, still_fails)
    return files


def _shrunk_file(files, name, still_fails):
    """Outer blocks first, which go in one try; and from the bottom, where names are used."""
    lines, indent = files[name].splitlines(), 0
    while any(_indent(line) >= indent for line in lines):
        for index in reversed(range(len(lines))):
            is_due = _indent(lines[index]) == indent and not lines[index].startswith(_HEADINGS)
            for edited in _edits(lines, index) if is_due else ():
                smaller = {**files, name: "\n".join(edited) + "\n"}
                if (_TURN in edited or _TURN not in lines) and still_fails(smaller):
                    files, lines = smaller, edited
                    break
        indent += 2
    return files


def _indent(line):
    return len(line) - len(line.lstrip())


def _edits(lines, index):
    """Without a line and its block; with the block in its place; and without the line's `if`."""
    line, end = lines[index], index + 1
    while end < len(lines) and _indent(lines[end]) > _indent(line):
        end += 1
    before, block, after = lines[:index], lines[index + 1 : end], lines[end:]
    yield before + after
    if line.lstrip().startswith("check "):
        yield before + [each[4:] for each in block if _indent(each) > _indent(line) + 2] + after
    elif block and _indent(line):
        yield before + [each[2:] for each in block] + after
    if guarded := re.match(r"( *(?:option|when) .*?) if ", line):
        yield [*before, guarded[1], *block, *after]
