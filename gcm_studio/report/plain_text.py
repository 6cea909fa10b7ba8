"""Users' names as they must be written to stay text in a terminal or in LaTeX."""

from rich.cells import cell_len

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*-"}  # no argument of \\, and no dash
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)


def aligned(rows: list[list[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    rows = [[one_line(text) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        others = (gap + text for gap, text in zip(gaps[1:], row[1:], strict=True))
        lines.append("  ".join([row[0] + gaps[0], *others]))
    return lines


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def latex(text: str) -> str:
    r"""
    >>> print(latex("[5% a_b & \\c"))
    {[}5\% a\_b \& \textbackslash{}c
    """
    return one_line(text).translate(_LATEX)
