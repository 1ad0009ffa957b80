"""Says what each word of a file stands for, for an editor.

Invariants: the meaning of a word in an expression is recorded during lowering, and never worked out
a second time. A rename is offered only after the renamed project has been compiled, and every word
in it has kept its meaning.
"""
