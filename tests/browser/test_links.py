"""Every address in every page of the bundled games' sites leads somewhere within the site."""

import re
from html.parser import HTMLParser
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

import pytest

from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.project.discovery import bundled_names
from questdeck_site.query import select

ROOT = "/site/"
IN_STYLES = re.compile(r"""url\(["']?([^"')]+)""")


class Addresses(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.ids, self.targets = set(), set()
        self.feed(text)

    def handle_starttag(self, _tag, attributes):
        for name, value in attributes:
            if name == "id":
                self.ids.add(value)
            elif name in ("href", "xlink:href", "src", "action"):
                self.targets.add(value)


def survey(folder):
    """The broken links, and the searches that are linked to."""
    files = {ROOT + f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}
    texts = {p: f.read_text("utf-8") for p, f in files.items() if f.suffix in (".html", ".css")}
    pages = {path: Addresses(text) for path, text in texts.items() if path.endswith(".html")}
    broken, queries = [], set()
    for path, text in texts.items():
        for target in pages[path].targets if path in pages else IN_STYLES.findall(text):
            url = urlsplit(urljoin(path, target))
            to, anchor = unquote(url.path), unquote(url.fragment)
            queries.update(parse_qs(url.query).get("query", ()))
            is_relative = target and not url.netloc and not target.startswith("/")
            arrives = to in files and (not anchor or (to in pages and anchor in pages[to].ids))
            if url.scheme != "data" and not (is_relative and arrives):
                broken.append((path.removeprefix(ROOT), target))
    return sorted(broken), queries


@pytest.mark.parametrize(
    "arguments", [*((game,) for game in bundled_names()), ("ooo", "--no-spoilers")], ids=" ".join
)
def test_no_link_or_anchor_is_broken(publish, arguments):
    broken, queries = survey(publish(*arguments).folder)
    assert broken == []
    catalogue = open_catalogue(arguments[:1])
    assert queries
    assert [query for query in sorted(queries) if not select(catalogue, query)] == []


def test_the_survey_sees_each_sort_of_broken_link(tmp_path):
    bad = ["#gone", "../a.html", "/site/a.html", "b.html", "https://example.org/site/a.html"]
    links = "".join(f'<a id="here" href="{target}"></a>' for target in [*bad, "a.html#here"])
    (tmp_path / "a.html").write_text(links)
    (tmp_path / "a.css").write_text("a { background: url(gone.png) }")
    assert survey(tmp_path)[0] == [("a.css", "gone.png"), *(("a.html", each) for each in bad)]
