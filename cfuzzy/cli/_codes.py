"""Which columns are no measurements: identifiers, classes, row numbers and earlier results."""

import re

import numpy as np

from cfuzzy.cli._cells import NUMBER, WORD, rough_number
from cfuzzy.cli._columns import as_words
from cfuzzy.cli._table import Table

ROW_NAMES = re.compile(r"Unnamed: 0(\.\d+)*|\.\.\.1|(?i:row\.?names|(__index_)?level_\d+_*)")
# These are matched against a name in lower-case words: "plantID" is "plant id".
LAST_WORD = r"(?!.*\b(of|per|in) )(.* )?"
CODES = {
    "identifiers": re.compile(
        rf"(id|kode|c[oó]digo) .*|{LAST_WORD}(ids?|uid|identifier|[ck]ode|key|zip(code)?|postcode|"
        r"fips|subject|patient|participant|(tele)?phone|ni[kmps])|(user|customer|cust|patient|subject|sample)id"
    ),
    "classes": re.compile(
        rf"{LAST_WORD}(class(es|e)?|labels?|target|category|group|grp|type|species|variety|"
        r"cultivar|cluster|outcome|diagnosis|kelas|klasse|clase|класс|类别)( \d)?|"
        r"sex|gender|batch|ground truth"
    ),
    "dates": re.compile(rf"{LAST_WORD}(date|datetime|timestamp)"),
}
NUMBERED = re.compile(rf"(?=.* ){LAST_WORD}(number|num|no|nr)")  # of an account, or of eggs
COUNTER = re.compile(r"|n|no|nr|nomor|序号|num(ber)?|index|idx|rows?|obs|case|sample")
ALSO_MEASURED = ("x", "n", "no")  # a coordinate, a count, nitric oxide
GENERIC = re.compile(r"((v|x|col|column|var|attr?|f)? ?\d+)?|y|(class|label|target) .*")
RESULTS = re.compile(r"(cluster|(membership|typicality)_\d+|membership_noise)(_\d+)?")
SHORTEST_COUNT, SHORTEST_NAMED_COUNT = 5, 20  # rows


def not_measurements(table: Table, settled: set[int]) -> dict[int, str]:
    """The columns that are not measurements, each with the reason. Stops at one in doubt."""
    header = table.header or [""] * table.n_columns
    reasons = {j: r for j in range(len(header)) if j not in settled and (r := _reason(table, j))}
    used = [j for j, kind in enumerate(table.kinds) if kind == NUMBER and j not in reasons]
    # A class stands first or last, beside any row numbers.
    edges = [j for j in range(len(header)) if reasons.get(j, "text") in ("text", "classes")]
    for j in sorted({*edges[:1], *edges[-1:]} & {*used} - settled, reverse=True):
        is_nameless = GENERIC.fullmatch(as_words(header[j])) or header[0].isdecimal()
        if (is_nameless or _groups_the_rows(table, j)) and _has_few_values(table, j):
            n_alike = sum(_has_few_values(table, other) for other in used if other != j)
            if 2 * n_alike < len(used) - 1:
                raise _doubt(table, j, "a few whole numbers, which could be classes")
    return reasons


def _reason(table: Table, j: int) -> str | None:
    header = table.header or []
    name = header[j] if header else ""
    words = as_words(name)
    if table.kinds[j] < WORD:
        return "empty"
    is_unnamed = not name and (not any(header[:j]) if header else table.grid.is_from_r and not j)
    if is_unnamed or ROW_NAMES.fullmatch(name):
        return "row names"
    if table.kinds[j] != NUMBER:
        return "text"
    if RESULTS.fullmatch(name) and "membership_0" in header:
        return "an earlier result"
    if table.n_columns == 1 or not _is_whole(table, j):  # Id is also a current, a target a yield.
        return None
    for reason, pattern in CODES.items():
        if pattern.fullmatch(words):
            return reason
    if NUMBERED.fullmatch(words):
        raise _doubt(table, j, "whole numbers, which could be identifiers")
    is_from_r = re.fullmatch(r"X(\.\d+)?", name) and "Y" not in header  # how R reads them back
    is_counter = bool(header and (is_from_r or COUNTER.fullmatch(words)))
    return _row_numbers(table, j, words, is_counter) if is_counter or j == 0 else None


def _row_numbers(table: Table, j: int, words: str, is_counter: bool) -> str | None:
    header, sample = table.header or [], [rough_number(cell) for cell in table.samples[j]]
    is_ascending = len(sample) > 2 and (np.diff(sample) > 0).all()
    counts = is_ascending and sample[-1] - sample[0] == table.n_rows - 1
    from_start = counts and sample[0] in (0, 1) and table.n_rows >= SHORTEST_COUNT
    if (counts and is_counter) or (from_start and words in ("", "v1", "0")):
        return "row numbers"
    could_count = is_ascending or words not in ALSO_MEASURED or (j == 1 and "" in header)
    is_distinct = is_counter and table.frame[:, j].n_unique() == table.n_rows
    if (is_distinct and could_count) or (from_start and table.n_rows >= SHORTEST_NAMED_COUNT):
        raise _doubt(table, j, "distinct whole numbers, which could be row numbers")
    return None


def _groups_the_rows(table: Table, j: int) -> bool:
    """Whether a column runs 1, 1, 2, 2, 3, 3, as it does when a table is sorted by class."""
    sample = [rough_number(cell) for cell in table.samples[j]]
    return sample[:1] in ([0], [1]) and {*np.diff(sample)} == {0, 1}


def _is_whole(table: Table, j: int) -> bool:
    return not any(rough_number(cell) % 1 > 0 for cell in table.samples[j])


def _has_few_values(table: Table, j: int) -> bool:
    most = (2 * table.n_rows) ** 0.5
    return _is_whole(table, j) and 1 < table.frame[:, j].n_unique() <= most


def _doubt(table: Table, j: int, problem: str) -> ValueError:
    name = f" ({table.header[j]!r})" if table.header and table.header[j] else ""
    return ValueError(
        f"{table.source}, column {j + 1}{name} holds {problem} or measurements. "
        f"Pass --exclude {j + 1} to leave it out, or --include {j + 1} to use it."
    )
