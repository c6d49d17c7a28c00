"""Reads the .fis files of MATLAB, Octave and fuzzylite."""

import functools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cfuzzy._migrations import OLD_FIS_DIALECT, is_old_fis
from cfuzzy._names import suggestion
from cfuzzy._options import spelled
from cfuzzy.inference._formats import vocabulary
from cfuzzy.inference._formats.draft import Block, Draft, DraftVariable
from cfuzzy.inference._formats.rule_reader import ANY
from cfuzzy.inference._formats.terms import read_term
from cfuzzy.inference._formats.text import (
    NUMBER,
    Line,
    LineError,
    at,
    distinct,
    number,
    numbers,
    one_of,
)
from cfuzzy.inference._formats.vocabulary import FIS_KEYS, FUZZYLITE, MATLAB, OCTAVE, WEIGHTED
from cfuzzy.inference._indexed import IndexedRules
from cfuzzy.inference._rules import ALWAYS, Clause, Rule
from cfuzzy.sets import MembershipFunction

KINDS = {"mamdani": "mamdani", "sugeno": "sugeno", "tsukamoto": "tsukamoto"}
KINDS |= {"larsen": "mamdani", "takagi-sugeno": "sugeno"}  # fuzzylite's other words
SYSTEM_KEYS = (
    *("Name", "Type", "Version", "NumInputs", "NumOutputs", "NumRules"),
    *(*FIS_KEYS.values(), "DisableStructuralChecks"),
)
FUZZYLITE_KEYS = ("Enabled", "Default", "LockPrevious", "LockRange", "LockValid")
VARIABLE_KEYS = ("Name", "Range", "NumMFs", *FUZZYLITE_KEYS)
METHODS = vocabulary.FIS_METHODS[FUZZYLITE]  # It has the words of all three.
SHAPES = vocabulary.MATLAB_SHAPES | vocabulary.FUZZYLITE_FIS_SHAPES

# A name runs to the first closing quote that the rest of the line can follow. Nothing is escaped.
COMMENT = r"\s*+(?:[%#].*)?"
TEXT = rf"""(?:(['"])(.*?)\1|([^'"%#]*+)){COMMENT}"""
TERM = rf"""(['"])(.*?)\1\s*+:\s*+['"](\w++)['"]\s*+,\s*+(\[[^]['"]*+\]|[^]['"%#]++){COMMENT}"""
RULE = re.compile(rf"([^(]*+)\(\s*+({NUMBER})\s*+\)\s*+:\s*+({NUMBER})\s*+;?{COMMENT}")

Entries = dict[str, Line]  # by key; a line's text is what follows the "="


class Section(NamedTuple):
    heading: Line
    lines: list[Line]


def read_fis(text: str, dialect: str | None) -> Draft:
    sections = _sections(text)
    heading = sections["system"].heading
    system = _entries(sections["system"], SYSTEM_KEYS, has_terms=False)
    if "Type" not in system:
        raise LineError(heading.number, "[System] needs Type='mamdani' or Type='sugeno'.")
    kind = KINDS[_choice(system["Type"], "Type", KINDS)]
    inputs, outputs = (_variables(sections, system, role) for role in ("Input", "Output"))
    if "rules" not in sections and _text(system.get("NumRules")) != "0":
        last = system.get("NumRules", heading).number
        raise LineError(last, "there is no [Rules] section. Is the file whole?")
    rows = sections["rules"].lines if "rules" in sections else []

    version = re.fullmatch(r"[5-9](\.\d+)?", _text(system.get("Version")))  # MATLAB's are lower
    draft = Draft(
        dialect or _dialect(text, bool(version), system, [e for _, e in inputs + outputs], rows),
        name=_text(system.get("Name")),
        version=float(version[0]) if version else None,
    )
    draft.inputs += _drafts(inputs, "input", draft)
    draft.outputs += _drafts(outputs, "output", draft)
    methods = _methods(system, kind)
    for output in draft.outputs:
        output.methods = {"defuzzifier": methods["defuzzifier"]}
        if "aggregation" in methods:
            output.methods["aggregation"] = methods["aggregation"]
        _check_terms(output, kind)
    rules = list(_rules(_counted(rows, system.get("NumRules"), draft), kind, draft))
    draft.blocks.append(Block(heading.number, methods, rules))
    return draft


def _dialect(
    text: str, is_versioned: bool, system: Entries, variables: list[Entries], rows: list[Line]
) -> str:
    """MATLAB, unless the file has something that only another tool writes."""
    if is_old_fis(text):
        return OLD_FIS_DIALECT
    comments = "\n".join(re.findall(r"(?m)^[ \t]*+[%#].*", text)).lower()
    kind = _text(system["Type"]).strip().lower()
    terms = [re.fullmatch(TERM, line.text) for each in variables for line in each.values()]
    shapes = {term[3].lower() for term in terms if term}
    if (
        is_versioned
        or re.search("(with|for) (py)?fuzzylite", comments)
        or kind not in ("mamdani", "sugeno")
        or shapes & SHAPES.keys() - vocabulary.MATLAB_SHAPES.keys()
        or any(key in entries for entries in variables for key in FUZZYLITE_KEYS)
    ):
        return FUZZYLITE
    known = vocabulary.FIS_METHODS[MATLAB]
    words = {option: _text(system.get(key)).strip().lower() for option, key in FIS_KEYS.items()}
    indices = [row.text.partition("(")[0] for row in rows]
    if (
        re.search(r"(?m)^[ \t]*+#", comments)
        or any(word and word not in known[option] for option, word in words.items())
        or any(re.search(r"\.0*+[1-9]", row) for row in indices)  # a hedge
        or (kind == "sugeno" and any("-" in row.partition(",")[2] for row in indices))
    ):
        return OCTAVE
    return MATLAB


def _sections(text: str) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    lines: list[Line] | None = None
    for row, content in enumerate(map(str.strip, text.split("\n")), 1):
        if not content or content[0] in "%#":
            continue
        if content[0] == "[":
            heading = r"\[\s*+(system|rules|(?:in|out)put\s*+\d{1,9})\s*+\]\s*+(?:[%#].*)?"
            match = re.fullmatch(heading, content.lower())
            if not match:
                wanted = "[System], [Input1], [Output1] or [Rules]"
                raise LineError(row, f"expected a heading like {wanted}, not {content!r:.60}.")
            name, lines = "".join(match[1].split()), []
            if name in sections:
                raise LineError(row, f"{content:.60} appears twice.")
            sections[name] = Section(Line(row, content), lines)
        elif lines is None:
            raise LineError(row, f"a .fis file starts with [System], not {content!r:.60}.")
        else:
            lines.append(Line(row, content))
    if "system" not in sections:
        raise LineError(1, "there is no [System] section, so this is not a .fis file.")
    return sections


def _entries(section: Section, keys: Collection[str], has_terms: bool) -> Entries:
    """The value of each key. Terms come under their numbers, as MF1, MF2, ..."""
    spellings = {key.lower(): key for key in keys}
    entries: Entries = {}
    terms: list[tuple[int, Line]] = []
    for row, content in section.lines:
        given, equals, value = map(str.strip, content.partition("="))
        if not equals:
            raise LineError(row, f"expected key=value, but found {content!r:.60}.")
        key = spellings.get(given.lower(), given.upper())
        if key == "TYPEREDUCTIONMETHOD":
            raise LineError(row, "this is a type-2 system, and only type-1 is supported.")
        if has_terms and re.fullmatch(r"MF\d{1,9}", key):
            terms.append((int(key[2:]), Line(row, value)))
            continue
        if key not in keys:
            advice = suggestion(given, [*keys, *["MF1"] * has_terms])
            raise LineError(row, f"the key {given!r:.60} is not supported. {advice}")
        if key in entries:
            raise LineError(row, f"{key} was already given on line {entries[key].number}.")
        entries[key] = Line(row, value)
    # Some files misnumber their terms. If none is missing, their order says which is which.
    if sorted(index for index, _ in terms) == list(range(1, len(terms) + 1)):
        terms.sort()
    elif _text(entries.get("NumMFs")) != str(len(terms)):
        numbers = ", ".join(str(index) for index, _ in terms)
        problem = f"its terms are numbered {numbers:.80}, and NumMFs is not {len(terms)}."
        raise LineError(section.heading.number, problem)
    return entries | {f"MF{index}": line for index, (_, line) in enumerate(terms, 1)}


def _text(line: Line | None) -> str:
    """A value without its quotes or comment."""
    if line is None:
        return ""
    if not (match := re.fullmatch(TEXT, line.text)):
        raise LineError(line.number, f"expected one 'quoted' value, but found {line.text!r:.60}.")
    return match[2] if match[1] else match[3].rstrip()


def _choice(line: Line, key: str, options: Collection[str]) -> str:
    return one_of(line.number, key, _text(line).strip(), options)


def _vector(text: str) -> list[float]:
    return numbers(text.strip().removeprefix("[").removesuffix("]"))


def _methods(system: Entries, kind: str) -> dict[str, str]:
    methods = {"defuzzifier": "centroid" if kind == "mamdani" else WEIGHTED[0]}
    for option, key in FIS_KEYS.items():
        words = METHODS[option]
        if option == "defuzzifier":
            words = {
                w: ours for w, ours in words.items() if (ours in WEIGHTED) == (kind != "mamdani")
            }
        if _text(system.get(key)) and (kind == "mamdani" or option != "implication"):
            methods[option] = words[_choice(system[key], key, words)]
    return methods


def _variables(
    sections: dict[str, Section], system: Entries, role: str
) -> list[tuple[Line, Entries]]:
    n_found = sum(name.startswith(role.lower()) for name in sections)
    count = system.get(f"Num{role}s")
    line = (count or sections["system"].heading).number
    found = []
    for index in range(1, max(n_found, 1) + 1):
        if f"{role.lower()}{index}" not in sections:
            raise LineError(line, f"there is no [{role}{index}] section.")
        section = sections[f"{role.lower()}{index}"]
        found.append((section.heading, _entries(section, VARIABLE_KEYS, has_terms=True)))
    if count and _text(count) != str(n_found):
        given = f"Num{role}s is {_text(count):.20}"
        raise LineError(line, f"{given}, but the last such section is [{role}{n_found}].")
    return found


def _drafts(found: list[tuple[Line, Entries]], role: str, draft: Draft) -> list[DraftVariable]:
    names = distinct([_text(entries.get("Name")) for _, entries in found], role)
    variables = []
    for name, (heading, entries) in zip(names, found, strict=True):
        if "Range" not in entries:
            raise LineError(heading.number, f"{name!r:.60} has no Range=[low high].")
        variable = DraftVariable(entries["Range"].number, name)
        with at(variable.line):
            ends = _vector(_text(entries["Range"]))
        if len(ends) != 2:
            raise LineError(variable.line, f"a Range is two numbers, but this has {len(ends)}.")
        variable.range = ends[0], ends[1]
        _add_terms(variable, entries, draft)
        _add_fuzzylite_keys(variable, entries)
        variables.append(variable)
    return variables


def _add_terms(variable: DraftVariable, entries: Entries, draft: Draft) -> None:
    names, terms = [], []
    for index in range(1, len(entries.keys() - VARIABLE_KEYS) + 1):
        line = entries[f"MF{index}"]
        if not (match := re.fullmatch(TERM, line.text)):
            wanted = "'name':'type',[parameters]"
            raise LineError(line.number, f"expected {wanted}, but found {line.text!r:.80}.")
        names.append(match[2])
        with at(line.number):
            terms.append(read_term(draft, line.number, match[3], _vector(match[4]), SHAPES))
    variable.terms = dict(zip(distinct(names, "mf"), terms, strict=True))


def _add_fuzzylite_keys(variable: DraftVariable, entries: Entries) -> None:
    for key in entries.keys() & FUZZYLITE_KEYS:
        line = entries[key].number
        if key == "Default" and _text(entries[key]).lower() == "nan":
            continue
        with at(line):
            value = number(_text(entries[key]))
        if key == "Default":
            variable.default = value
        elif key == "Enabled" and not value:
            raise LineError(line, "a variable that is not enabled is not supported. Remove it.")
        elif key == "LockRange" and value:
            variable.locked_on = line
        elif key in ("LockPrevious", "LockValid") and value:
            variable.keeps_last_on = line


def _check_terms(output: DraftVariable, kind: str) -> None:
    for name, term in output.terms.items():
        if isinstance(term, MembershipFunction) == (kind == "sugeno"):
            wanted = "'constant' or 'linear'" if kind == "sugeno" else "membership functions"
            problem = f"a {kind} output's terms are {wanted}, but {name!r:.60} is not."
            raise LineError(output.line, problem)


def _counted(rows: list[Line], count: Line | None, draft: Draft) -> list[Line]:
    if count is None or not _text(count):
        return rows
    if not re.fullmatch(r"[0-9]{1,9}", _text(count)):
        raise LineError(count.number, f"NumRules must be a whole number, not {_text(count)!r:.60}.")
    n_rules = int(_text(count))
    mismatch = f"NumRules is {n_rules}, but the file has {len(rows)} rules"
    if len(rows) < n_rules:
        raise LineError(count.number, f"{mismatch}. If it was not cut short, correct NumRules.")
    if len(rows) > n_rules and draft.dialect == OCTAVE:
        draft.notes.append((count.number, f"{mismatch}. As in Octave, the rest are ignored."))
        return rows[:n_rules]
    if len(rows) > n_rules:
        draft.notes.append((count.number, f"{mismatch}. All are used."))
    return rows


class _FuzzyliteRules(IndexedRules):
    """fuzzylite gives two of Octave's fractions to hedges of its own, and has no other powers."""

    def clause(self, column: int, code: float) -> Clause | None:
        hundredths, negation = round(100 * min(1e9, abs(code))) % 100, ("not",) * (code < 0)
        if hundredths == 99 and column < self.n_inputs:
            return Clause(self.variables[column].name, ANY, negation)
        if hundredths == 1 and (plain := super().clause(column, int(code))):
            return plain._replace(hedges=(*negation, "seldom"))
        if hundredths not in (0, 5, 20, 30, 40):
            raise ValueError(f"the fraction of {code:g} is no hedge of fuzzylite's.")
        return super().clause(column, code)


def _rules(lines: list[Line], kind: str, draft: Draft) -> Iterator[tuple[int, Rule]]:
    reader = _FuzzyliteRules if draft.dialect == FUZZYLITE else IndexedRules
    indexed, as_number = reader(draft.inputs, draft.outputs), functools.cache(number)
    n_inputs, n_outputs = len(draft.inputs), len(draft.outputs)
    for line, text in lines:
        if not (match := RULE.fullmatch(text)):
            example = f"{' '.join('1' * n_inputs):.40}, {' '.join('1' * n_outputs):.40} (1) : 1"
            raise LineError(line, f"expected a rule like {example!r}, but found {text!r:.80}.")
        groups = [part.split() for part in match[1].split(",")]
        words = [word for group in groups for word in group]
        if len(words) != n_inputs + n_outputs or (len(groups) == 2 and len(groups[0]) != n_inputs):
            wanted = f"{n_inputs} input and {n_outputs} output indices"
            raise LineError(line, f"expected {wanted}, but found {match[1].strip()!r:.80}.")
        with at(line):
            rule = indexed.rule(list(map(as_number, words)), float(match[2]), float(match[3]))
        if rule.premise == ALWAYS:
            when = "always" if rule.weight else "never"
            draft.notes.append((line, f"this rule tests no input, so it {when} fires."))
        if draft.dialect == MATLAB and kind == "sugeno" and any(c.hedges for c in rule.conclusions):
            problem = 'MATLAB has no "not" or hedge on a Sugeno conclusion.'
            raise LineError(line, f"{problem} Try {spelled('dialect', 'octave')}.")
        yield line, rule
