"""Reads a story written in ink, and writes it as `.quest` text.

`lexer` and `ink.lark` parse a file, and `book` finds its knots, labels and variables. `values`,
`logic`, `diverts`, `lines`, `functions` and `flows`, each built on the last, turn those into pieces
of `steps`, which end in jumps. `choices` gathers what is on offer wherever ink stops, `nesting`
puts the pieces back inside one another, `tunnels` picks scenes or chapters, `glue` joins the
paragraphs, and `writer` writes it all out.

- What is written plays as the ink does, or a warning names the line where it may not.
- What has no counterpart is an error at its line, and then nothing is written.
"""
