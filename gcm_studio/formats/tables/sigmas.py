"""OKS sigmas as text: a list in the landmarks' order, or one for each name, in JSON or CSV."""

import csv
import json
import re
from collections.abc import Mapping

from gcm_studio.formats.parsing.grid import first_rows, is_number
from gcm_studio.formats.parsing.numbers import NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.table_writing import table_bytes, unguarded

GivenSigmas = list[float] | dict[str, float]


def typed_sigmas(text: str) -> list[float] | None:
    """Numbers with spaces, commas or semicolons between them, or None if it is anything else.

    >>> typed_sigmas("[.026, 0.025]"), typed_sigmas("0,5; 0,25"), typed_sigmas("a.json")
    ([0.026, 0.025], [0.5, 0.25], None)
    """
    text = re.sub(r"(?<![\d.])0,(?=\d)", "0.", text)  # no sigma is 0, so this comma is decimal
    cells = re.findall(r"[^\s,;\[\]()]+", text)
    return read_numbers(cells).tolist() if cells and all(map(is_number, cells)) else None


def read_sigmas(source: Source) -> GivenSigmas:
    try:
        if (numbers := typed_sigmas(source.text)) is not None:
            return numbers
        if source.text.lstrip().startswith("{"):
            return _from_json(json.loads(source.text))
        return _from_table(source)
    except NumberError as error:
        raise source.error(f"a sigma {error}") from error
    except (ValueError, TypeError, IndexError, csv.Error) as error:
        forms = "a list of numbers, JSON with a list named sigmas, or a table of landmark and sigma"
        raise source.error(f"it holds no sigmas. Give {forms}") from error


def _from_json(given: dict[str, object]) -> GivenSigmas:
    sigmas, names = given.get("sigmas", given), given.get("keypoints")
    if isinstance(sigmas, dict):
        return {name: float(sigma) for name, sigma in sigmas.items()}
    if not isinstance(sigmas, list):
        raise TypeError
    numbers = [float(sigma) for sigma in sigmas]
    return dict(zip(map(str, names), numbers, strict=True)) if isinstance(names, list) else numbers


def _from_table(source: Source) -> GivenSigmas:
    start = first_rows(source)[0]
    lines = source.text.splitlines()[start.line - 1 :]
    cells = csv.reader(lines, delimiter=start.delimiter, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in cells if "".join(row).strip()]
    header = [] if is_number(rows[0][1]) else [cell.lower() for cell in rows.pop(0)]
    column = next((n for n, title in enumerate(header) if title.startswith("sigma")), 1)
    numbers = read_numbers([row[column] for row in rows], comma_is_decimal=True).tolist()
    return {unguarded(row[0]): number for row, number in zip(rows, numbers, strict=True)}


def sigmas_bytes(by_name: Mapping[str, float], *, as_table: bool) -> bytes:
    """The JSON has the `sigmas` list that pycocotools, MMPose and others take."""
    if as_table:
        return table_bytes({"landmark": list(by_name), "sigma": list(by_name.values())})
    both = {"keypoints": list(by_name), "sigmas": list(by_name.values())}
    return f"{json.dumps(both, indent=2, ensure_ascii=False)}\n".encode()
