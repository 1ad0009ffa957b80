"""A project's texts as gettext files, and its graph in another language.

A translation changes wording alone: ids, words and rules stay, so a save moves between languages.
Whatever is missing, outdated or faulty is shown as it was written.
"""
