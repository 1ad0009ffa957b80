"""Friends at one table, each in a browser context of their own, with all that each is sent."""

import contextlib
import json
import shutil

from playwright.sync_api import expect
from served import serving
from table_pages import (
    DESK,
    MARKET,
    PATIENCE,
    PHONE,
    assert_accessible,
    offers,
    press,
    settled,
)

from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.bots import BOTS
from questdeck_runtime.vm.seat_view import hidden_from

# One call waits for the decision and clicks, which costs a fraction of a locator's search.
CLICK = """async ([index, ticket]) => {
  const { game, watch } = await import("./static/game.js");
  if (!window.drawn) watch(() => window.drawn());
  const until = (holds) => new Promise((resolve) => (window.drawn = () => holds() && resolve())());
  await until(() => game.table.ticket === ticket);
  document.querySelectorAll("#decision .offer")[index].click();
  await until(() => game.table.ticket !== ticket);
}"""


def sent_to(served, client):
    link = client.url.removeprefix(served.url[:-1])
    return [each for each in served.sent if each.path.startswith(f"{link}api/")]


def ticket(table, seat):
    return table.decisions.ticket(table.game, seat)


def sit_down(visit, served, *devices):
    return [settled(visit(served.seat(at).url, **each)) for at, each in enumerate(devices)]


@contextlib.contextmanager
def unpainted(pages):
    """Painting every step would take most of the time. The pages still build and fetch all."""
    veils = [page.add_style_tag(content="body { content-visibility: hidden }") for page in pages]
    yield
    for veil in veils:
        veil.evaluate("(style) => style.remove()")


def hidden_at_each_step(game, seat):
    """The copies that the seat cannot see, and the titles of which it has never seen a copy."""
    things = game.state.machine.world.things.values()
    unseen, found, replay = {thing.title for thing in things}, [], game.at(0)
    for step in range(game.position + 1):
        replay.go_to(step)
        hidden = set(hidden_from(replay.state, seat))
        unseen -= {thing.title for thing in things if thing not in hidden}
        found.append(({thing.key for thing in hidden}, set(unseen)))
    return found


def leaks(served, client, seat):
    """What was sent to `client` that `seat` could not see then."""
    game = served.worker.table.game
    hidden, found = hidden_at_each_step(game, seat), set()
    for path, step, body in sent_to(served, client):
        text, route = body.decode(), path.rpartition("/")[2]
        found |= {"the seed"} if str(game.setup.seed) in text else set()
        if route in ("table", "choose", "pass"):
            keys, titles = hidden[json.loads(body)["step"]]
            found |= {key for key in keys if f'"key":"{key}"' in text}
            found |= {title for title in titles if title in text}
        elif route == "cards":
            found |= {x["title"] for x in json.loads(body)["cards"].values()} & hidden[step][1]
    return found


def test_a_wizard_battle_is_played_to_its_end_and_no_seat_is_sent_a_secret(host, visit):
    served = host("ooo", invite=True, mission="wizard-battle", seed=1_000_000_015)  # a short game
    pages = sit_down(visit, served, DESK, PHONE)

    def decision(table):
        state = table.game.state
        waits = state.status == "waiting"
        return waits and (state.seat, BOTS["greedy"](state, 1), ticket(table, state.seat))

    with unpainted(pages):
        while found := served.do(decision):
            pages[found[0]].evaluate(CLICK, found[1:])
    for page in pages:
        expect(page.locator(".outcome")).to_contain_text(") wins.")
    expect(pages[1].locator("#log")).to_contain_text(" attacks ")
    assert pages[1].evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [leaks(served, served.seat(at), at) for at in (0, 1)] == [set(), set()]
    assert len(leaks(served, served.seat(0), 1)) > 5  # The judge can tell.


def test_a_sealed_bid_game_is_played_to_its_end_in_any_order(host, visit):
    served = host("examples/wreck-sale", invite=True, seed=918273645)
    pages = sit_down(visit, served, DESK, PHONE)

    def last_table(seat):
        """But for who has answered."""
        sent = sent_to(served, served.seat(seat))[::-1]
        table = json.loads(next(x.body for x in sent if x.path.endswith(("table", "choose"))))
        return table | dict.fromkeys(("pulse", "step", "waiting_for", "deciding"))

    def sell(sale):
        first, last = (sale + 1) % 2, sale % 2
        expect(pages[last].locator("#progress")).to_contain_text(
            f"Turn {sale}" if sale else "Setup"
        )
        before, tickets = last_table(last), served.do(lambda x: [ticket(x, 0), ticket(x, 1)])
        pages[first].evaluate(CLICK, [1, tickets[first]])
        waiting = f"Waiting for Player {last + 1}.Your answer: {'Bid 1' * bool(sale)}"
        expect(pages[first].locator("#decision")).to_contain_text(waiting)
        expect(pages[last].locator(".seat.deciding")).to_have_count(1)
        assert last_table(last) == before
        pages[last].evaluate(CLICK, [0, tickets[last]])

    sell(0)
    with unpainted(pages):
        for sale in range(1, 8):
            sell(sale)
    for page in pages:
        expect(page.locator(".outcome")).to_contain_text("The game is over")
        expect(page.locator("#log .choice", has_text="Bid 1")).to_have_count(7)
    assert [leaks(served, served.seat(at), at) for at in (0, 1)] == [set(), set()]
    assert leaks(served, served.seat(0), 1)


def test_a_tap_on_a_choices_small_picture_enlarges_it_and_takes_nothing(host, visit):
    served = host("examples/wreck-sale", invite=True, seed=1)
    page = visit(served.seat(0).url, **PHONE | {"has_touch": True})
    page.locator("#decision .offer .face").first.tap()
    expect(page.get_by_role("dialog").locator(".printed")).not_to_be_empty()
    assert served.do(lambda table: table.game.position) == 0


def test_a_player_goes_on_after_a_reload_a_restart_and_on_another_device(browser, tmp_path):
    """Without `visit`, since the browser logs a lost connection as an error."""
    (file := tmp_path / "game.quest").write_text(MARKET)
    with browser.new_page(**DESK) as desk, browser.new_page(**PHONE) as phone:
        with serving(file, invite=True, keep=tmp_path / "kept") as served:
            desk.goto(served.seat(0).url)
            offers(desk).first.click()
            expect(desk.locator("#decision")).to_have_text("Waiting for Player 2.")
            desk.reload()
            expect(desk.locator("#decision")).to_have_text("Waiting for Player 2.")
            expect(desk.get_by_role("button", name="Undo")).to_have_count(0)
            served.do(lambda table: table.undo())
            expect(desk.locator("#notice")).to_contain_text("or taken it back")
            offers(desk).first.click()
            expect(desk.locator("#decision")).to_have_text("Waiting for Player 2.")
        expect(desk.locator("#offline")).to_be_visible()
        with serving(file, invite=True, keep=tmp_path / "kept", port=served.port) as served:
            other = served.seat(1)
            other.choose(other.ask("table")["choices"][0]["text"])
            phone.goto(served.seat(0).url)
            for page in (desk, phone):  # The last card is sold with no question.
                expect(page.locator(".outcome")).to_be_visible(timeout=PATIENCE)
            expect(desk.locator("#offline")).to_be_hidden()


def test_a_reader_picks_a_language_and_leaves_a_note_that_the_designer_opens(host, visit, tmp_path):
    shutil.copytree(content_folder() / "examples", tmp_path / "letter")
    served = host(tmp_path / "letter", invite=True)
    (reader,), designer = sit_down(visit, served, PHONE), visit(served.designer.url, **DESK)
    english = offers(reader).all_inner_texts()
    reader.get_by_label("Language").select_option("pl")
    expect(reader.locator("html")).to_have_attribute("lang", "pl")
    assert set(offers(settled(reader)).all_inner_texts()).isdisjoint(english)
    expect(offers(designer)).to_have_text(english)

    reader.locator("#log .heading button").click()
    reader.get_by_role("textbox").fill("<i>Za</i> długie.")
    served.seat(0).choose(english[0])
    press(reader, "Wyślij")
    designer.get_by_role("tab", name="Notes 1").click()
    expect(designer.locator(".note")).to_contain_text("<i>Za</i> długie.")
    expect(designer.locator(".note")).to_contain_text("dead-letter.quest:")
    assert_accessible(designer)
    press(designer, "Open at step 0")
    press(designer, "Leave it")
    expect(offers(designer)).to_have_text(english)
    expect(designer.get_by_role("button", name="Open at step 1")).to_be_visible()
    press(designer, "Links")
    expect(designer.get_by_role("textbox", name="Player 1")).to_have_value(served.seat(0).url)
