"""Reads fuzzylite's own language, FLL: a `key: value` on each line."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cfuzzy._names import suggestion
from cfuzzy.inference._formats.draft import Block, Draft, DraftVariable, declare
from cfuzzy.inference._formats.formulas import read_formula
from cfuzzy.inference._formats.rule_reader import RuleReader
from cfuzzy.inference._formats.terms import fill_range, read_term
from cfuzzy.inference._formats.text import WORD, LineError, Words, at, number, numbers, one_of
from cfuzzy.inference._formats.vocabulary import FLL_METHODS, FLL_SHAPES, FUZZYLITE, WEIGHTED
from cfuzzy.inference._variables import Term
from cfuzzy.sets import MembershipFunction

VARIABLE_KEYS = ("description", "enabled", "range", "lock-range", "term")
KEYS = {
    "Engine": ("description",),
    "InputVariable": VARIABLE_KEYS,
    "OutputVariable": (*VARIABLE_KEYS, "aggregation", "defuzzifier", "default", "lock-previous"),
    "RuleBlock": (
        *("description", "enabled", "rule"),
        *("conjunction", "disjunction", "implication", "activation"),
    ),
}
OLD_KEYS = {"accumulation": "aggregation", "lock-valid": "lock-previous"}


class Entry(NamedTuple):
    line: int
    key: str
    value: str


def read_fll(text: str) -> Draft:
    draft = Draft(FUZZYLITE, version=fuzzylite_version(re.findall("#.*", text)))
    sections = list(_sections(text))
    by_kind = {kind: [s for s in sections if s[0].key == kind] for kind in KEYS}
    for heading, _ in by_kind["Engine"][1:]:
        raise LineError(heading.line, "a file can hold only one Engine.")
    draft.name = "".join(heading.value for heading, _ in by_kind["Engine"])
    for variables, kind in (draft.inputs, "InputVariable"), (draft.outputs, "OutputVariable"):
        for section in by_kind[kind]:
            declare(variables, _variable(*section, draft))
    reader = RuleReader(draft)
    draft.blocks += [_block(*section, reader) for section in by_kind["RuleBlock"]]
    if not any(block.rules for block in draft.blocks):
        last = max((entry.line for _, entries in sections for entry in entries), default=1)
        raise LineError(last, "the file has no rule, or none that is enabled. Is it whole?")
    return draft


def fuzzylite_version(comments: Collection[str]) -> float | None:
    match = re.search(r"(?i)fuzzylite (\d{1,2})\b", "\n".join(comments))
    return float(match[1]) if match else None


def _sections(text: str) -> Iterator[tuple[Entry, list[Entry]]]:
    heading: Entry | None = None
    entries: list[Entry] = []
    for line, content in enumerate(text.split("\n"), 1):
        key, colon, value = map(str.strip, content.partition("#")[0].partition(":"))
        if not key and not colon:
            continue
        if key in KEYS and colon:
            if heading:
                yield heading, entries
            heading, entries = Entry(line, key, value), []
        elif heading is None:
            raise LineError(
                line, f"an FLL file starts with 'Engine:', not {content.strip()!r:.60}."
            )
        elif not colon:
            raise LineError(line, f"expected key: value, but found {content.strip()!r:.60}.")
        elif (key := OLD_KEYS.get(key, key)) in KEYS[heading.key]:
            entries.append(Entry(line, key, value))
        else:
            advice = suggestion(key, [*KEYS[heading.key], *KEYS])
            raise LineError(line, f"{key!r:.60} is not a key of {heading.key}. {advice}")
    if heading:
        yield heading, entries


def _is_true(entry: Entry) -> bool:
    return one_of(entry.line, entry.key, entry.value, ("true", "false")) == "true"


def _set_method(methods: dict[str, str], method: str, line: int, word: str) -> None:
    if word not in ("", "none"):
        methods[method] = FLL_METHODS[method][one_of(line, method, word, FLL_METHODS[method])]


def _variable(heading: Entry, entries: list[Entry], draft: Draft) -> DraftVariable:
    variable = DraftVariable(heading.line, heading.value)
    for entry in entries:
        line, key, value = entry
        if key == "enabled" and not _is_true(entry):
            raise LineError(line, "a variable that is not enabled is not supported. Remove it.")
        if key == "range":
            with at(line):
                ends = numbers(value)
            if len(ends) != 2:
                raise LineError(line, f"a range is two numbers, but found {value!r:.60}.")
            variable.range = ends[0], ends[1]
        elif key == "lock-range" and _is_true(entry):
            variable.locked_on = line
        elif key == "lock-previous" and _is_true(entry):
            variable.keeps_last_on = line
        elif key == "default" and value.lower() != "nan":
            with at(line):
                variable.default = number(value)
        elif key in ("aggregation", "defuzzifier"):  # A resolution or a type may follow.
            _set_method(variable.methods, key, line, "".join(value.split()[:1]))
        elif key == "term":
            draft.add_term(variable, line, *_term(entry, draft))
    for line, key, value in entries:
        has_sets = any(isinstance(term, MembershipFunction) for term in variable.terms.values())
        if key == "defuzzifier" and value.endswith("TakagiSugeno") and has_sets:
            raise LineError(line, "a TakagiSugeno output needs Constant or Linear terms.")
    if variable.methods.get("defuzzifier", WEIGHTED[0]) in WEIGHTED:  # Others integrate over it.
        fill_range(variable)
    return variable


def _term(entry: Entry, draft: Draft) -> tuple[str, Term]:
    parts = entry.value.split(None, 2)
    if len(parts) < 3:
        wanted = "a name, a shape and numbers, as in 'low Triangle 0 1 2'"
        raise LineError(entry.line, f"expected {wanted}, but found {entry.value!r:.60}.")
    name, shape, rest = parts
    if shape == "Function":
        words = Words(re.findall(WORD, rest), [entry.line], "formula")
        return name, read_formula(words, {variable.name for variable in draft.inputs})
    with at(entry.line):
        return name, read_term(draft, entry.line, shape, numbers(rest), FLL_SHAPES)


def _block(heading: Entry, entries: list[Entry], reader: RuleReader) -> Block:
    block = Block(heading.line)
    if not all(_is_true(entry) for entry in entries if entry.key == "enabled"):
        return block
    for line, key, value in entries:
        if key == "activation" and value in FLL_METHODS["implication"]:  # before fuzzylite 6
            key = "implication"
        if key in FLL_METHODS:
            _set_method(block.methods, key, line, value)
        elif key == "activation" and value not in ("General", "none", ""):
            problem = f"the activation {value!r:.60} is not supported: every rule fires (General)."
            raise LineError(line, problem)
        elif key == "rule":
            words = Words(re.findall(r"[()]|[^\s()]+", value), [line], "rule")
            block.rules.append((line, reader.rule(words)))
    return block
