import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from analysed import compiled
from random_stories import BruteForce, RandomStory

from questdeck_compiler.check.findings import story_findings
from questdeck_compiler.load import open_paths
from questdeck_compiler.maps.builder import story_map
from questdeck_compiler.maps.dot import to_dot
from questdeck_compiler.maps.layout import lay_out
from questdeck_compiler.maps.mermaid import to_mermaid
from questdeck_compiler.maps.svg import to_svg
from questdeck_compiler.project.resources import content_folder

MILL = """\
story mill
  flag key
  chapter yard
    option "Unlock" if key
      goto vault
    option "Whistle" if key
    option "Descend"
      goto cellar
    option "Climb"
      check d6 >= 3
        success
          end completed
  chapter vault
    set key
    end completed
  chapter cellar
    goto cellar
"""


def map_of(text):
    graph = compiled(text).graph
    return story_map(graph.stories[0], graph, story_findings(graph.stories[0], graph))


def ways_of(drawn):
    return {
        (drawn.nodes[w.source].label, drawn.nodes[w.target].label, *w.labels, w.dead)
        for w in drawn.edges
    }


def test_dead_parts_are_marked_in_words():
    drawn = map_of(MILL)
    assert [node.marks for node in drawn.nodes[:3]] == [
        ("START", "DEAD END", "DEAD OPTION: “Whistle” if key"),
        ("UNREACHABLE",),
        ("TRAP",),
    ]
    assert ways_of(drawn) == {
        ("yard", "vault", "DEAD OPTION: “Unlock” if key", True),
        ("yard", "cellar", "“Descend”", False),
        ("yard", "end completed", "“Climb” › pass d6 >= 3", False),
        ("vault", "end completed", True),
        ("cellar", "cellar", False),
    }


@pytest.mark.parametrize("seed", range(40))
def test_every_way_that_play_takes_is_drawn_alive(seed):
    story = RandomStory(seed)
    player, drawn = BruteForce(story), map_of(story.text)
    taken = {
        (str(here.chapter), line.target if line.kind == "goto" else f"end {line.target}")
        for here in player.moves
        if (line := player.line(here)).kind in ("goto", "end")
    }
    assert taken <= {edge[:2] for edge in ways_of(drawn) if not edge[-1]}
    ElementTree.fromstring(to_svg(drawn))


def test_every_bundled_story_has_a_map_with_its_gates():
    graph = open_paths([str(content_folder() / "neverland")]).graph
    maps = [story_map(story, graph) for story in graph.stories]
    assert all(ElementTree.fromstring(to_svg(each)) is not None for each in maps)
    assert not any(edge.dead for each in maps for edge in each.edges)
    assert any("on finding" in label for m in maps for edge in m.edges for label in edge.labels)


def test_text_stays_text():
    drawn = map_of('story s\n  chapter 1 "<b>&lt; \\"] `x` %%"\n    end ended\n')
    title = drawn.nodes[0].heading
    links = {"1": 'page.html?a="&b'}
    svg = ElementTree.fromstring(to_svg(drawn, links))
    assert title in [each.text for each in svg.findall(".//{*}text")]
    assert svg.find(".//{*}a").get("href") == links["1"]
    assert '"1: <b>&amp;lt; \\"] `x` %%\\nSTART"' in to_dot(drawn, links)
    label = re.search(r'n0\["([^"<>&`%\]]*)<br>', to_mermaid(drawn, links))[1]
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == title


def test_a_title_cannot_turn_a_mermaid_chart():
    drawn = map_of('story s\n  chapter 1 "In the direction TB"\n    end ended\n')
    assert 'n0["1#58; In the direction#32;TB<br>START"]' in to_mermaid(drawn)


def test_boxes_keep_apart_and_distant_ways_get_signposts():
    ways = [(n, to, (50, 20)) for n in range(30) for to in (min(n + 1, 29), 0, n)]
    layout = lay_out([(80, 30)] * 30, ways, [(40, 20)] * 30)
    assert sum(route.signpost is not None for route in layout.routes) == 21
    for a, b in combinations({box for route in layout.routes for box in route.boxes}, 2):
        across, down = (a.width + b.width) / 2, (a.height + b.height) / 2
        assert abs(a.x - b.x) >= across or abs(a.y - b.y) >= down


@pytest.mark.parametrize(
    ("options", "start"),
    [("m.svg", "<svg"), ("m.dot", "digraph"), ("m.mmd", "flowchart"), ("m --to dot", "digraph")],
)
def test_the_format_follows_the_file(run, ferry, options, start):
    run(f"graph --out {options}")
    assert Path(options.split()[0]).read_text(encoding="utf-8").startswith(start)


def test_a_built_graph_has_the_same_map(run, cave):
    run("build --out cave.json")
    assert "DEAD END" in run("graph cave.json").stdout == run("graph cave.quest").stdout


def test_unclear_or_harmful_names_are_refused(refused, ferry):
    assert "--to" in refused("graph --out map.png")
    assert "your own content" in refused("graph --to svg --out ferry.quest")
