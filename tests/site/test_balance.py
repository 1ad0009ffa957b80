"""The report of a simulation, by itself and on a site."""

import copy
import json
import random
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from simulated import VAULT, market_project, simulated

from questdeck.main import cli
from questdeck.publish.sites import open_site
from questdeck_site.pages import Page
from questdeck_site.preview import _content_of
from questdeck_site.reference import build as reference_pages
from questdeck_site.simulation import formatting, pages, plots, report_html
from questdeck_site.simulation.scales import Scale


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = market_project(tmp_path_factory.mktemp("played"))
    return {
        "short": simulated(root, "--mission", "short"),
        "changed": simulated(root, "--mission", "short", "--set", "silk.worth=9"),
        "vault": simulated(root, "--story", "vault", "--set", "silk.worth=9"),
    }


@pytest.fixture
def data(results):
    return copy.deepcopy(results["short"])


@pytest.fixture
def project(tmp_path):
    return market_project(tmp_path)


def published(project, spoilers=True, **reports):
    for name, report in reports.items():
        text = report if isinstance(report, str) else json.dumps(report)
        (project / "reports" / f"{name}.json").write_text(text)
    site = open_site([str(project)], None, spoilers)
    made = [*pages.build(site), *reference_pages(site)]
    return site, {page.path: page.body_html for page in made if isinstance(page, Page)}


def with_rates(data, *rates):
    for seat, rate in zip(data["seats"], rates, strict=True):
        seat.update(rate=rate, low=rate - 0.05, high=rate + 0.05, verdict="even")
    return data | {"fair_share": 0.3}


@pytest.mark.parametrize(
    ("values", "finest", "ticks"),
    [
        ([0.12, 0.43], 0.01, [0, 0.1, 0.2, 0.3, 0.4, 0.5]),
        ([1.0], 0.01, [0, 0.2, 0.4, 0.6, 0.8, 1]),
        ([-0.03, 0.06], 0.01, [-0.04, -0.02, 0, 0.02, 0.04, 0.06]),
        ([2], 1, [0, 1, 2]),
        ([], 1, [0, 1]),
    ],
)
def test_an_axis_has_round_ticks_around_its_values(values, finest, ticks):
    assert Scale(values, finest).ticks == ticks


def test_a_rare_thing_is_not_rounded_to_never():
    shown = [formatting.share(part, 10_000) for part in (0, 1, 2500, 9999, 10_000)]
    assert shown == ["0.0%", "<0.1%", "25.0%", ">99.9%", "100.0%"]


def test_a_win_rate_is_drawn_where_its_figures_say(data):
    page = report_html(with_rates(data, 0.1, 0.35, 0.45))
    row = re.search(r'<th scope="row">Seat 2.*?</tr>', page, re.S)[0]
    # The axis runs to 50%.
    assert '<circle cx="70.00%"' in row and 'x1="60.00%" x2="80.00%"' in row
    assert 'band" x="40.00%" width="40.00%"' in row and 'mark" x1="60.00%"' in row
    assert "<b>35.0%</b>" in row and "30.0% to 40.0%" in row
    assert "fair share of 30.0%: Seat 1, Seat 3." in page and "could be noise" in page


def test_the_edges_of_the_band_are_fair(data):
    assert "Every seat wins within a third" in report_html(with_rates(data, 0.2, 0.3, 0.4))


def test_players_who_win_together_have_no_fair_band(data):
    page = report_html(data | {"cooperative": True})
    assert "won or lost together" in page and 'class="qd-sim-band"' not in page


def test_a_histogram_is_in_proportion():
    bins = [{"first": n, "last": n + 4, "games": games} for n, games in ((10, 1), (15, 4))]
    plot = plots.histogram({"histogram": bins, "median": 17, "shortest": 11, "longest": 19})
    assert [(bar.x, bar.y, bar.width, bar.height) for bar in plot.bars] == [
        ("0.00%", "75.00%", "50.00%", "25.00%"),
        ("50.00%", "0.00%", "50.00%", "100.00%"),
    ]
    assert (plot.median, plot.labels[0]) == ("75.00%", (10, "5.00%"))


def test_the_plot_of_cards_prefers_a_sure_shift_to_a_large_one():
    def card(name, shift, low):
        figures = {"shift": shift, "low": low, "high": 0.9, "significant": low > 0}
        return {"name": name, "when_drawn": figures}

    cards = [card("rare", 0.7, -0.1), *(card("usual", 0.1, 0.05) for _ in range(6))]
    rows = plots.card_shifts({"cards": cards}, "when_drawn").rows
    assert [(row.of["name"], row.sign) for row in rows] == [("usual", 1)] * 6


def test_a_comparison_names_only_what_is_more_than_noise(results):
    data = copy.deepcopy(results["changed"])
    for each in data["comparison"]["differences"]:
        each["significant"] = False
    assert "No difference is more than noise" in report_html(data)
    data["comparison"]["differences"][1]["significant"] = True
    assert "Changed by more than noise: Seat 2." in report_html(data)


def test_a_run_in_which_nothing_finished_says_why_and_keeps_paths_off_the_site(project):
    data = simulated(project, "--max-turns", "1", "--games", "2")
    replay = data["faults"][0]["replays"][0]["file"]
    page = report_html(data)
    assert "Cut off at the limit" in page and replay in page and "Who wins" not in page
    on_site = published(project, cut=data)[1]["balance/cut.html"]
    assert "Cut off at the limit" in on_site and Path(replay).name not in on_site


@pytest.mark.parametrize("name", ["changed", "vault"])
def test_every_text_stays_text(results, name):
    def marked(value, key=""):
        if isinstance(value, dict):
            return {key: marked(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [marked(item) for item in value]
        is_free = isinstance(value, str) and key not in ("verdict", "ending", "topic", "unit")
        return '"><blink>{share}' if is_free else value

    page = report_html(marked(results[name]))
    assert "&gt;&lt;blink&gt;{share}" in page and "<blink" not in page


def test_a_report_becomes_a_page_that_its_mission_links_to(project, data):
    site, made = published(project, three=data)
    assert site.left_out == []
    assert 'href="balance/three.html"' in made["balance.html"]
    assert 'href="../balance/three.html"' in made["missions/short.html"]
    assert "balance/three.html" not in made["missions.html"]
    assert 'href="../cards/silk.html"' in made["balance/three.html"]
    assert "has changed since" not in made["balance/three.html"]


def test_without_reports_there_is_no_page(project):
    assert "balance.html" not in published(project)[1]


def test_a_report_says_when_the_game_has_changed_since(project, data):
    rules = project / "market.quest"
    rules.write_text(rules.read_text().replace("worth: 3", "worth: 4"))
    made = published(project, old=data)[1]
    assert "has changed since" in made["balance/old.html"]
    assert "has changed since" in made["balance.html"]


def test_a_report_survives_a_change_of_the_folders_name(project, data):
    site, _ = published(project.rename(project.with_name("copy")), three=data)
    assert not site.reports["three"]["is_outdated"]


def test_spoilers_are_folded_or_left_out(project, results):
    page = published(project, vault=results["vault"])[1]["balance/vault.html"]
    assert "Dragon Asleep" in VAULT and "Dragon Asleep" in page and "<details open" not in page
    assert "The Vault: failed" in page
    page = published(project, spoilers=False)[1]["balance/vault.html"]
    assert not re.search("Dragon Asleep|hoard|Endings|failed", page)
    assert "Length (decisions)" in page


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: "", "it is empty"),
        (lambda data: json.dumps(data)[:-1], "cut short"),
        (lambda data: {"diagnostics": []}, "not a questdeck simulation"),
        (lambda data: data | {"version": 99}, "newer questdeck"),
        (lambda data: data | {"games": "many"}, "$.games"),
        (lambda data: data | {"fair_share": 1e308}, "no simulation could give"),
        (lambda data: data | {"setup": data["setup"] | {"mission": "gone"}}, "mission `gone`"),
        (lambda data: data | {"setup": data["setup"] | {"story": "gone"}}, "story `gone`"),
        (
            lambda data: data | {"setup": data["setup"] | {"game": "chess", "fingerprint": "0"}},
            "game `chess`",
        ),
    ],
)
def test_a_bad_file_is_left_out_and_the_others_are_kept(project, data, change, reason):
    site, _ = published(project, bad=change(data), good=data)
    (warning,) = site.left_out
    assert warning.startswith("reports/bad.json") and reason in warning
    assert list(site.reports) == ["good"]


def test_a_link_out_of_the_project_is_not_followed_and_the_command_warns(project, data, tmp_path):
    (tmp_path / "private.json").write_text(json.dumps(data))
    (project / "reports" / "link.json").symlink_to(tmp_path / "private.json")
    result = CliRunner().invoke(cli, ["site", str(project), "--out", str(tmp_path / "out")])
    assert result.exit_code == 0
    assert "warning: reports/link.json is a link that leads outside" in result.stderr
    assert not (tmp_path / "out" / "balance.html").exists()


def test_figures_that_make_no_sense_still_give_a_page(project, results):
    chance = random.Random(7)

    def scrambled(value):
        if isinstance(value, dict):
            return {key: scrambled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [scrambled(item) for item in value if chance.random() < 0.9]
        is_figure = type(value) in (int, float) and chance.random() < 0.3
        return chance.choice([0, -1, 1, 10**15, -(10**15)]) if is_figure else value

    sources = [results["changed"], results["vault"]] * 15
    reports = {f"r{n}": scrambled(each) | {"version": 1} for n, each in enumerate(sources)}
    site, made = published(project, **reports)
    assert site.left_out == []
    assert all(len(made[f"balance/{name}.html"]) < 50_000 for name in reports)


def test_serving_watches_json_of_cards_and_of_reports_but_no_log(project):
    for folder in (project, project / "reports"):
        (folder / "one.json").write_text("{}")
        (folder / "one.log").write_text("")
        watched = {entry.name for entry in _content_of(str(folder))}
        assert watched & {"one.json", "one.log"} == {"one.json"}


def test_a_report_of_version_1_is_still_shown(project):
    stored = Path(__file__).parents[1] / "compatibility/fixtures/simulation-1.json"
    site, made = published(project, short=stored.read_text(encoding="utf-8"))
    assert json.loads(stored.read_bytes())["version"] == 1 and not site.left_out
    assert not site.reports["short"]["is_outdated"]
    assert any("Who wins" in page and "Silk" in page for page in made.values())
