"""What a file says, with its line numbers, before its tool's habits are applied."""

from dataclasses import dataclass, field

from cfuzzy.inference._formats.text import LineError
from cfuzzy.inference._formats.vocabulary import FUZZYLITE
from cfuzzy.inference._rules import Rule
from cfuzzy.inference._variables import Term

MOST_VARIABLES = 1000  # inputs, and outputs, of an FLL or FCL file


@dataclass
class DraftVariable:
    line: int
    name: str
    range: tuple[float, float] | None = None
    terms: dict[str, Term] = field(default_factory=dict)
    methods: dict[str, str] = field(default_factory=dict)  # an output's aggregation and defuzzifier
    default: float | None = None
    locked_on: int | None = None  # the line that holds it to its range
    keeps_last_on: int | None = None  # the line that asks for its last value if no rule fires


@dataclass
class Block:
    """Rules with the same methods. Hedges are the file's own, and premises may test outputs."""

    line: int
    methods: dict[str, str] = field(default_factory=dict)
    rules: list[tuple[int, Rule]] = field(default_factory=list)


@dataclass
class Draft:
    dialect: str
    name: str = ""
    version: float | None = None  # of fuzzylite, if the file tells
    inputs: list[DraftVariable] = field(default_factory=list)
    outputs: list[DraftVariable] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    notes: list[tuple[int, str]] = field(default_factory=list)  # for a warning, by line

    def add_term(self, variable: DraftVariable, line: int, name: str, term: Term) -> None:
        if name not in variable.terms:
            variable.terms[name] = term
            return
        repeat = f"{variable.name!r:.60} already has a term called {name!r:.60}."
        if self.dialect != FUZZYLITE:
            raise LineError(line, repeat)
        if repr(term) != repr(variable.terms[name]):
            self.notes.append((line, f"{repeat} As in fuzzylite, rules mean the first."))


def declare(variables: list[DraftVariable], variable: DraftVariable) -> None:
    if len(variables) == MOST_VARIABLES:
        limit = f"{MOST_VARIABLES:,} inputs and as many outputs"
        raise LineError(variable.line, f"a file may have at most {limit}.")
    variables.append(variable)
