"""Rewrites tidy `.quest` text as a careless typist might, without changing what it says."""

import random
import re

# Strings and comments are matched only so that they are left alone.
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|#.*| ?(?:[-+=!]=|[=+*]) ?|, |: | - |[ ()]')
_PROSE_OPENING = re.compile(r'(and|"[^"]*") >')
_FREE_TEXT = re.compile(r"[^\s:]+:")


def untidy(text, seed, comments=True):
    """Without `comments`, formatting the result must give `text` back."""
    rng = random.Random(seed)
    step = rng.choice(["\t", "   ", "    ", "  ", "\u00a0\u00a0"])
    lines = [""] * rng.randint(0, 2)
    for number, line in enumerate(text.split("\n")):
        code = line.lstrip(" ")
        indent = step * ((len(line) - len(code)) // 2)
        if comments and rng.random() < 0.1:
            lines += rng.choice([[], [""]])
            lines.append(f'{" " * rng.randint(0, 9)}#note  {number}: "a,b')
        if not code:
            lines += [rng.choice(["", "  ", "\t"])] * rng.randint(1, 3)
            continue
        if code[0] == ">":
            code = ">" + " " * rng.randint(0, 3) + code[1:].lstrip()
        elif opening := _PROSE_OPENING.match(code):
            code = opening[0] + " " * rng.randint(0, 2) + code[opening.end() :]
        elif code[0] != "#" and not _FREE_TEXT.match(code):
            code = _PIECE.sub(lambda found: _respaced(found[0], rng), code)
            if comments and rng.random() < 0.1:
                code += f"{' ' * rng.randint(0, 5)}# after  {number}"
        lines.append(indent + code + " " * rng.randint(0, 1))
    return "\n".join(lines).rstrip("\n") + "\n" * rng.randint(0, 2)


def _respaced(piece, rng):
    if piece[0] in '"#':
        return piece
    if piece in (" ", " - "):
        return " " * rng.choice([0, 0, 0, 2]) + piece
    if piece in "()":
        return rng.choice([piece, "( " if piece == "(" else " )"])
    before = rng.randint(0, 2) if piece[0] == " " or piece[0] in ",:" else 0
    return " " * before + piece.strip() + " " * rng.randint(0, 2)
