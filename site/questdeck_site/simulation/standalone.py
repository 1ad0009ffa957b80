"""A report as one file, which needs no other file, no script and no network."""

from __future__ import annotations

from markupsafe import Markup

from questdeck_site.simulation import curves, plots
from questdeck_site.simulation import formatting as wording
from questdeck_site.templating import PACKAGE, templates

_STYLES = ("static/content.css", "theme/assets/theme.css", "static/simulation.css")
# What the templates of a report use, here and on a site.
TOOLS = {"curves": curves, "plots": plots, "say": wording}


def report_html(data: plots.Data) -> str:
    styles = "\n".join((PACKAGE / name).read_text(encoding="utf-8") for name in _STYLES)
    # A site has a switch for its dark colours; this page follows the reader's system.
    dark = styles.partition('[data-qd-theme="dark"]')[2].partition("{")[2].partition("}")[0]
    styles += f"@media screen and (prefers-color-scheme: dark) {{ :root {{{dark}}} }}"
    page = templates().get_template("simulation-file.html")
    return page.render(TOOLS, data=data, styles=Markup(styles), published=None, _=str)
