"""Imports your own copies of Twine stories, counts the guesses, and compares plays with Chromium.

A play picks links at random. After each it lets a minute pass, so that timers run out, and sets the
words of the links on the page beside those of the options. Inputs keep their first values. Both
sides get the same luck, except in Harlowe 3.3, which has dice of its own. The page has no network.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing
from html import escape, unescape
from pathlib import Path
from random import Random
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from questdeck_compiler.interop.conversion import Conversion, Origin
from questdeck_compiler.interop.twine.archives import read_folder
from questdeck_compiler.interop.twine.drafts import GUESS
from questdeck_compiler.interop.twine.reader import convert_twine
from questdeck_dsl.source import UnreadableSource
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State, start_game

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from analysed import compiled

OFFLINE = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
WINDOW: Any = {"width": 1000, "height": 200}
ADDRESS, MINUTE, MOST_WAITS = "http://story.invalid/", 60_000, 60
# Each link's words, and whether it is in the passage rather than in a sidebar or a dialog.
LINKS = """() => {
  const links = `tw-link, .enchantment-link, .link-internal, .link-broken, a[data-cb-go],
    a[data-cb-back], a[data-cb-restart], a[data-cb-reveal-text], a[data-cb-reveal-passage],
    passage-link, reveal-link, restart-link, .enchantment-clickblock`;
  const inputs = '.macro-cycle, [name=cycling-link] *, [name=cyclinglink] *, tw-sidebar *';
  const isInside = x => !!x.closest('.passage, tw-passage, article');
  window.links = [...document.querySelectorAll(links)].filter(x =>
    (x.textContent.trim() || x.querySelector('img'))
    && !x.matches(inputs) && !x.querySelector(links) && (x.checkVisibility() || !isInside(x)));
  return window.links.map(x => [x.textContent, isInside(x)]);
}"""
# SugarCube's add-on `<<cont>>` waits for a click anywhere, and so may Harlowe's `(click:)`.
ANYWHERE = """() => {
  for (const x of document.querySelectorAll('.passage, tw-passage')) x.click();
}"""
PREPARE = """
Math.random = () => luck;
requestAnimationFrame = f => setTimeout(() => f(performance.now()), 500);
cancelAnimationFrame = id => clearTimeout(id);
open = () => {};
"""
# Harlowe waits for its dialogs, and for a prompt's first answer.
DISMISS = """() => {
  const links = [...document.querySelectorAll('tw-dialog-links tw-link')];
  (links.find(x => x.textContent == 'OK') ?? links[0])?.click();
}"""


class Luck(Chance):
    """Rolls what `Math.floor(Math.random() * sides)` does while that gives `fraction`."""

    fraction = 0.5

    def roll(self, s: Any, count: int, sides: int) -> Sequence[int]:
        return [int(self.fraction * sides) + 1] * count


def published(path: Path, made: Conversion, formats: list[Path]) -> str:
    """The page that Twine would make, with the first of the story formats that has the name."""
    if path.suffix.lower() in (".html", ".htm"):
        return made.source.text
    (story,) = read_folder([made.source, *made.more_sources])
    scripts = "\n".join(x.text for x in story.passages if "script" in x.tags)
    passages = [x for x in story.passages if not {"script", "stylesheet"} & {*x.tags}]
    start = [x.name for x in passages].index(story.start or "Start") + 1
    data = (
        f'<tw-storydata name="Story" startnode="{start}" ifid="0" options="" hidden>'
        '<style role="stylesheet" type="text/twine-css"></style>'
        f'<script role="script" type="text/twine-javascript">{scripts}</script>'
    )
    for pid, each in enumerate(passages, 1):
        named = f'pid="{pid}" name="{escape(each.name)}" tags="{escape(" ".join(each.tags))}"'
        data += f"<tw-passagedata {named}>{escape(each.text)}</tw-passagedata>"
    for text in (each.read_text("utf-8") for each in formats):
        if re.search(rf'"name":\s*"{re.escape(story.format)}', text, re.I):
            source, _ = json.JSONDecoder().raw_decode(text.partition('"source":')[2].lstrip())
            page = source.replace("{{STORY_NAME}}", "Story")
            return page.replace("{{STORY_DATA}}", f"{data}</tw-storydata>")
    sys.exit(f"{path}: give the format.js of {story.format or 'its story format'} with --format.")


def words(text: str) -> str:
    """Without the spaces and the punctuation, which story formats restyle."""
    return re.sub(r"[\W_]+", "", text) or text.strip()


class Comparison:
    def __init__(self, made: Conversion, html: str, browser: Browser, skip: list[str]) -> None:
        self._made, self._html, self._browser, self._luck = made, html, browser, Luck()
        self._machine = Machine(compiled(made.text).graph, chance=self._luck)
        self._skipped = set(map(words, skip))
        self._lines = made.text.split("\n")
        self.choices, self.links = 0, set[object]()

    def difference(self, seed: int, most: int) -> str:
        """The first, in one play."""
        rng, taken = Random(seed), list[str]()
        with closing(self._browser.new_context(viewport=WINDOW)) as context:
            context.route("**/*", lambda route: route.abort())
            context.route(ADDRESS, lambda x: x.fulfill(body=self._html, content_type="text/html"))
            page, self._luck.fraction = context.new_page(), rng.random()
            page.clock.install()
            page.add_init_script(f"luck = {self._luck.fraction}; {PREPARE}")
            page.goto(ADDRESS)
            state = start_game(self._machine, seed=seed)
            for _ in range(most):
                ours, theirs = self._options(state), self._links(page)
                anywhere = [x for x in ours if self._is_anywhere(state, ours[x][0])]
                wanted = {x for x, places in theirs.items() if x in ours or places[0][1]}
                if odd := sorted((wanted - self._skipped).union(anywhere) ^ ours.keys()):
                    sides = [f"{x[:60]} (only {'here' if x in ours else 'there'})" for x in odd]
                    return f"after {taken[-4:]}: {', '.join(sides)}"
                self.links |= {self._origin(state, x).at for each in ours.values() for x in each}
                if not ours:
                    break
                taken.append(text := rng.choice(sorted(ours)))
                self.choices, self._luck.fraction = self.choices + 1, rng.random()
                page.evaluate(f"luck = {self._luck.fraction}")
                # Links with the same words are told apart by their order.
                nth = rng.randrange(len(ours[text]))
                if text in anywhere:
                    page.evaluate(ANYWHERE)
                else:
                    nth *= len(theirs[text]) == len(ours[text])
                    page.evaluate(f"links[{theirs[text][nth][0]}].click()")
                body = self._lines[state.offered[ours[text][nth]][0].node.origin[1]]
                restarts = body.strip() == "end ended"
                state.apply(ours[text][nth])
                if restarts:
                    break
        return ""

    def _origin(self, state: State, index: int) -> Origin:
        return self._made.origins[state.offered[index][0].node.origin[1] - 1]

    def _is_anywhere(self, state: State, index: int) -> bool:
        file, line, start, end = self._origin(state, index).at
        sources = {x.name: x.text for x in (self._made.source, *self._made.more_sources)}
        written = unescape(sources[file].split("\n")[line - 1][start - 1 : end - 1])
        return bool(re.match(r"<<cont\b|\(click:\s*\?(page|passage)\)", written, re.I))

    def _line(self, state: State, index: int) -> str:
        return self._lines[state.offered[index][0].node.origin[1] - 1]

    def _links(self, page: Page) -> dict[str, list[tuple[int, bool]]]:
        for _ in range(3):  # Some timers are only set once the page has been drawn.
            page.wait_for_timeout(20)
            page.clock.run_for(MINUTE // 3)
            page.evaluate(DISMISS)
        links: dict[str, list[tuple[int, bool]]] = {}
        for index, (text, is_inside) in enumerate(page.evaluate(LINKS)):
            links.setdefault(words(text) or "…", []).append((index, is_inside))
        return links

    def _options(self, state: State) -> dict[str, list[int]]:
        """Those that stand for links, once every timer has run out."""
        for _ in range(MOST_WAITS):
            offers = [
                (x.text, self._origin(state, n).is_added) for n, x in enumerate(state.choices())
            ]
            if ("Wait", True) not in offers:
                break
            state.apply(offers.index(("Wait", True)))
        options: dict[str, list[int]] = {}
        for index, (text, is_added) in enumerate(offers):
            if not is_added or self._line(state, index).endswith(GUESS):
                options.setdefault(words(text), []).append(index)
        return options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="Twee, HTML, or folders of Twee")
    parser.add_argument("--plays", type=int, default=0, help="of each story, beside Chromium")
    parser.add_argument("--choices", type=int, default=60, help="the most in one play")
    parser.add_argument("--skip", nargs="+", default=[], help="links to ignore, such as Saves")
    parser.add_argument("--format", type=Path, action="append", default=[], help="a format.js")
    given = parser.parse_args()
    for path in given.paths:
        made = convert_twine(path)
        options = re.findall(r'(?m)^ *option ".*', made.text)
        guesses = sum(line.endswith(GUESS) for line in options)
        print(f"{path.name}: {guesses} of {len(options)} options are guesses", flush=True)
        if not given.plays:
            continue
        with sync_playwright() as playwright:
            program = shutil.which("chromium") or sys.exit("This needs `chromium` on PATH.")
            browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
            both = Comparison(made, published(path, made, given.format), browser, given.skip)
            found = [both.difference(seed, given.choices) for seed in range(given.plays)]
        print(
            *(f"  seed {seed} {each}\n" for seed, each in enumerate(found) if each), sep="", end=""
        )
        print(
            f"  {found.count('')} of {given.plays} plays offer the same links, "
            f"over {both.choices} choices and {len(both.links)} links"
        )


if __name__ == "__main__":
    try:
        main()
    except (QuestdeckError, UnreadableSource) as error:
        sys.exit(str(error))
