"""Ways to damage a file. Each takes its bytes and a `random.Random`."""

import json
import re
import zlib

NUMBERS = (
    *("nan", "NaN", "inf", "-inf", "1e999", "-1e999", "1e308", "-1e308", "1e-320", "1e-99"),
    *("9e14", "-9e14", "999999999", "9" * 19, "9" * 400, "9" * 5000, "0", "-0", "-1", "1", "2"),
    *("0.5", "1,234", "1_0", "0x10", "", "²", "٣", "1e", "--1"),
)
NAMES = (
    *("", " ", "\0", "a\0b", "\ud800", "\udcff", "=1+1", "<b>", "..", ".", "/", "../../x", "a/b"),
    *("C:\\", "a", "A", "a.png", "NA", "arclength", '"', "'", "\n", "\r", "\u2028", "\u202e", "é"),
    *(
        "名",
        "😀",
        "x" * 250,
        "x" * 300 + ".png",
        "x" * 200_000,
        "a" + " " * 90_000 + "b",
        "&amp;",
        "&#0;",
        "*all",
        "[",
        "{",
        "%s",
        "#",
        "²",
    ),
)
VALUES = (None, True, 0, -1, 1.5, 1e308, 10**30, 10**400, "7", "nan", "inf", [], {}, [[]], [None])
WORDS = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x01\0\0\0")
FILE_STEMS = ("\udcff", " ", "=1", "a b", "é" * 100, "a.png", "x\ny", "²", "roiset", "out_")


def flip(content, random):
    at = random.randrange(len(content))
    return content[:at] + bytes([content[at] ^ 1 << random.randrange(8)]) + content[at + 1 :]


def overwrite(content, random):
    at, word = random.randrange(len(content)), random.choice((*WORDS, random.randbytes(1)))
    return content[:at] + word + content[at + len(word) :]


def truncate(content, random):
    return content[: random.randrange(len(content))]


def cut(content, random):
    at = random.randrange(len(content))
    return content[:at] + content[at + random.randint(1, 12) :]


def move_lines(content, random):
    """One line is swapped with another, repeated, or lost."""
    rows = content.splitlines(keepends=True)
    one, other = random.randrange(len(rows)), random.randrange(len(rows))
    if random.random() < 0.4:
        rows[one], rows[other] = rows[other], rows[one]
    else:
        rows[one] *= random.choice((0, 0, 2, 40))
    return b"".join(rows)


def _substitute(pattern, words, content, random):
    """One match, or all that read the same, which keeps names and ids in step."""
    matches = list(re.finditer(pattern, content))
    if not matches:
        return content
    old, new = random.choice(matches), random.choice(words).encode(errors="surrogatepass")
    if random.random() < 0.3:
        return re.sub(pattern, lambda found: new if found[0] == old[0] else found[0], content)
    return content[: old.start()] + new + content[old.end() :]


def odd_number(content, random):
    return _substitute(rb"-?[0-9]+(\.[0-9]+)?", NUMBERS, content, random)


def odd_name(content, random):
    return _substitute(rb"[A-Za-z_]+", NAMES, content, random)


def odd_json(content, random):
    """A value of another type, or none, somewhere in JSON that stays well formed."""
    try:
        root = [json.loads(content)]
    except ValueError:
        return odd_number(content, random)
    holder, key = random.choice(list(_places(root)))
    if holder is not root and random.random() < 0.15:
        del holder[key]
    else:
        holder[key] = random.choice(random.choice((VALUES, NAMES)))
    return json.dumps(root[0]).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def with_png_checksums(content):
    """Damage that a checksum would catch goes no deeper than that."""
    repaired, at = bytearray(content), 8
    while (end := at + 8 + int.from_bytes(repaired[at : at + 4])) + 4 <= len(repaired):
        repaired[end : end + 4] = zlib.crc32(repaired[at + 4 : end]).to_bytes(4)
        at = end + 4
    return bytes(repaired)


_OF_BYTES = (flip, flip, flip, overwrite, overwrite, truncate, cut)
_OF_TEXT = (flip, truncate, cut, move_lines, odd_name, odd_name, *[odd_number] * 4)


def mutate(content, random):
    ways = _OF_BYTES if b"\0" in content else _OF_TEXT
    ways += (odd_json,) * 10 * content.startswith((b"{", b"["))
    for _ in range(random.choice((1, 1, 1, 2, 2, 4))):
        content = random.choice(ways)(content or b"\n", random)
    return with_png_checksums(content) if content.startswith(b"\x89PNG") else content
