import io

from questdeck_workbench.console.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(stream, seconds, label="Drawing", total=100):
    """What 100 steps, which take so long in all, write."""
    times = (step * seconds / 100 for step in range(101))
    with Progress(label, total, stream=stream, clock=times.__next__) as progress:
        for _ in range(100):
            progress.advance()
    return stream.getvalue()


def test_quick_work_is_silent():
    assert shown(io.StringIO(), 0.9) == shown(Terminal(), 0.9) == ""


def test_a_log_gets_a_few_whole_lines():
    assert shown(io.StringIO(), 12.5).splitlines() == [
        f"Drawing: {done} of 100" for done in (8, 48, 88)
    ]
    assert shown(io.StringIO(), 2, total=0) == "Drawing: 50\n"


def test_a_terminal_gets_one_bar_that_is_wiped(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    _, first, *_, last, wipe, end = shown(Terminal(), 2).split("\r")
    assert first == "Drawing [############------------] 50 of 100"
    assert (wipe, end) == (" " * len(last), "")


def test_the_bar_fits_a_narrow_window_and_its_label_is_only_text(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "20")
    text = shown(Terminal(), 2, "A long label\x1b[2J")
    assert "\x1b" not in text
    assert max(map(len, text.split("\r"))) == 19
