import codecs
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from questdeck_dsl.source import UnreadableSource, decode, encode_like

TEXT = 'story café "Zoë’s “Ferry”"\n  chapter 1\n    > It costs 3 €…\n    end completed\n'
MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
WAYS = [("", "utf-8"), ("", "cp1252"), *(("\ufeff", name) for name in MARKED)]
# fmt: off
WESTERN = [
    "a", "#", "***", "{{{{", "goto 2", "# coding: cp1252", "# -*- coding: utf-16-le -*-",
    "charset=UTF-8", "é", "café", "„Wie groß“, sagt Jörg.", "«\xa0Un café\xa0» à emporter",
    "¡¿Qué?!", "½ × 3°", "ÀÉÎÕÜ", "\x07", "\x1b[31m", "\x01\x02",
]
OTHERS = [
    "🎲", "👨\u200d👩\u200d👧", "╔══╗", "─" * 40, "→ ★ ♥", "一番の船", "龘齉爨",
    "Zażółć gęślą jaźń",
    "Привет", "दीया", "می\u200cخواهم", "\u200b", "\ue000", "Ã©", "\u2028", "\x0c",
]
# fmt: on
ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")).filter(
    lambda text: not text.startswith(("{\\rtf", "%PDF-"))  # refused on purpose
)
SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def read(data):
    return decode(data, "a.quest", "a.quest")


def random_texts(pieces):
    """From one piece to several hundred."""
    rng = random.Random(1)
    for _ in range(500):
        chosen = rng.choices(rng.sample(pieces, 2), k=rng.choice([1, 2, 3, 10, 400]))
        yield "".join(piece + rng.choice(["", " ", "\n"]) for piece in chosen)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(("mark", "encoding"), WAYS)
def test_every_way_of_saving_gives_the_same_text(mark, encoding, line_end):
    assert read((mark + TEXT.replace("\n", line_end)).encode(encoding)).text == TEXT


def test_utf8_is_read_as_utf8_however_odd_it_looks():
    for text in random_texts(WESTERN + OTHERS):
        source = read(text.encode())
        assert (source.text, source.encoding) == (text, "utf_8")


@SEEDED
@given(ANY_TEXT, st.sampled_from([way for way in WAYS if way[1] != "cp1252"]))
def test_any_unicode_text_is_read_and_written_back_unchanged(text, way):
    mark, encoding = way
    data = (mark + text).encode(encoding)
    assert read(data).text == text
    assert encode_like(text, data, "a.quest") == data


def test_windows_1252_is_read_and_written_back_unchanged():
    for text in random_texts(WESTERN):
        text += "naïve"  # so that it is not valid UTF-8
        data = text.encode("cp1252")
        assert (read(data).text, read(data).encoding) == (text, "cp1252")
        assert encode_like(text, data, "a.quest") == data


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("lines", [5_000, 600_000])
def test_one_late_accent_in_a_long_file(encoding, lines):
    text = "  > The ferry waits.\n" * lines + "  > café\n"
    assert read(text.encode(encoding)).text[-20:] == text[-20:]


def test_mixed_encodings_are_read_as_windows_1252():
    source = read("é ".encode() + "ï".encode("cp1252"))
    assert (source.text, source.encoding) == ("Ã© ï", "cp1252")


def test_leftovers_of_joined_files_and_old_editors_are_dropped():
    assert read(2 * (codecs.BOM_UTF8 + b"a\r\n") + b"\x1a").text == "a\na\n"


@pytest.mark.parametrize(
    "data",
    [
        "a\nbc".encode("utf-16")[:-1],
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
        "story 渡し\n".encode("utf-16-le"),
        b"story a\n> \x81\n",
        b"PK\x03\x04\x14\0rest",
        b"{\\rtf1 story}",
        b"%PDF-1.7\n",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        bytes(100),
        TEXT.encode() + b"\0",
        *(random.Random(seed).randbytes(500) for seed in range(5)),
    ],
    ids=lambda data: data[:8].hex(),
)
def test_what_is_not_plain_text_is_refused(data):
    with pytest.raises(UnreadableSource) as caught:
        read(data)
    assert str(caught.value) == "a.quest is not plain text. Save it as plain text in UTF-8."


@SEEDED
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE, TEXT.encode()]), st.binary())
def test_any_bytes_give_clean_text_or_a_refusal(start, rest):
    try:
        text = read(start + rest).text
    except UnreadableSource as error:
        assert str(error).startswith("a.quest")
    else:
        assert not {"\r", "\0"} & set(text.encode().decode())
