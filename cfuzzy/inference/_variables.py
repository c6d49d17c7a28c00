"""Linguistic variables, and the functions that Sugeno rules conclude."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cfuzzy._names import listed, suggestion
from cfuzzy._options import choice, real_number, whole_number
from cfuzzy.sets import MembershipFunction, gaussian, trapezoid, triangle
from cfuzzy.sets._outline import LARGEST

MOST_TERMS = 100_000
USUAL_NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    5: ("lowest", "low", "medium", "high", "highest"),
    7: ("lowest", "lower", "low", "medium", "high", "higher", "highest"),
}


class Linear(NamedTuple):
    """A term of a Sugeno output, as `linear` makes it: constant + Σ coefficient · input.

    Attributes
    ----------
    coefficients : tuple of float
    constant : float
    names : tuple of str or None
        The input of each coefficient. With None, the inputs are in the system's order.

    Examples
    --------
    >>> cf.linear({"heat": 2}, 10).coefficients
    (2.0,)
    """

    coefficients: tuple[float, ...]
    constant: float
    names: tuple[str, ...] | None

    def _in_order(self, inputs: Sequence[str], what: str) -> tuple[float, ...]:
        """One coefficient for each of `inputs`."""
        if self.names is None:
            if len(self.coefficients) != len(inputs):
                raise ValueError(
                    f"{what} has {len(self.coefficients)} coefficients, "
                    f"but needs one for each input: {listed(inputs)}."
                )
            return self.coefficients
        by_name = dict.fromkeys(inputs, 0.0)
        for name, coefficient in zip(self.names, self.coefficients, strict=True):
            if name not in by_name:
                advice = suggestion(name, inputs)
                raise ValueError(f"{what} uses {name!r}, which is not an input. {advice}")
            by_name[name] = coefficient
        return tuple(by_name.values())

    def __repr__(self) -> str:
        if self.names is None:
            return f"linear({list(self.coefficients)}, {self.constant})"
        return f"linear({dict(zip(self.names, self.coefficients, strict=True))}, {self.constant})"


Term: TypeAlias = MembershipFunction | Linear | float


def linear(coefficients: Mapping[str, float] | Iterable[float], constant: float = 0.0) -> Linear:
    """A term of a Sugeno output: constant + Σ coefficient · input.

    Parameters
    ----------
    coefficients : dict or list of float
        By input name, leaving out zeros; or one for each input, in order.
    constant : float, default 0

    Returns
    -------
    Linear

    Examples
    --------
    >>> cf.linear({"heat": 2, "damp": 0.5}, 10)
    linear({'heat': 2.0, 'damp': 0.5}, 10.0)
    """
    names = None
    if isinstance(coefficients, Mapping):
        names, coefficients = tuple(coefficients), coefficients.values()
    elif not isinstance(coefficients, Iterable):
        raise TypeError(f"coefficients must be a mapping or a list, but got {coefficients!r:.60}.")
    checked = tuple(_checked_number(value, "A coefficient") for value in coefficients)
    return Linear(checked, _checked_number(constant, "constant"), names)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Variable:
    """A named range with named terms.

    Parameters
    ----------
    name : str
    range : (float, float)
        The lowest and highest value.
    terms : dict
        Membership functions by name or, for a Sugeno output, numbers and `linear` functions.
    default : float, optional
        An output's value where no rule fires. Without it, that is NaN.

    References
    ----------
    Zadeh, L. A. (1975). The concept of a linguistic variable and its application to approximate
    reasoning, part I. Information Sciences, 8, 199-249.

    Examples
    --------
    >>> heat = cf.Variable("heat", (0, 40), {"cool": cf.z_curve(10, 25), "hot": cf.s_curve(20, 30)})
    >>> heat["hot"](25)
    0.5
    """

    name: str
    range: tuple[float, float]
    terms: Mapping[str, Term]
    default: float | None

    def __init__(
        self,
        name: str,
        range: Iterable[float],
        terms: Mapping[str, Term],
        *,
        default: float | None = None,
    ) -> None:
        name = _checked_name(name, "A variable's name")
        if not isinstance(terms, Mapping):
            raise TypeError(
                f"The terms of {name!r} must map names to membership functions, but got "
                f"{terms!r:.60}. For evenly spaced terms, use Variable.partition."
            )
        checked = {
            _checked_name(key, f"A term's name in {name!r}"): _checked_term(term, key, name)
            for key, term in terms.items()
        }
        has_sets = any(isinstance(term, MembershipFunction) for term in checked.values())
        vars(self).update(
            name=name,
            range=_checked_range(range, name, needs_width=has_sets),
            terms=MappingProxyType(checked),
            default=None if default is None else real_number(default, f"The default of {name!r}"),
        )

    @classmethod
    def partition(
        cls,
        name: str,
        range: Iterable[float],
        terms: int | Iterable[str] = 3,
        *,
        shape: str = "triangle",
        default: float | None = None,
    ) -> "Variable":
        """A variable whose terms peak at even steps from one end of the range to the other.

        Parameters
        ----------
        name, range, default
            As in `Variable`.
        terms : int or list of str, default 3
            The terms' names, or their number.
        shape : {"triangle", "gaussian"}
            Neighbours cross at ½. Triangles sum to 1 everywhere, since the outer two stay at 1
            beyond the range.

        Returns
        -------
        Variable

        Examples
        --------
        >>> heat = cf.Variable.partition("heat", (0, 40))
        >>> {name: term(25) for name, term in heat.terms.items()}
        {'low': 0.0, 'medium': 0.75, 'high': 0.25}
        """
        low, high = _checked_range(range, name, needs_width=True)
        names = _partition_names(terms)
        peaks = np.linspace(low, high, len(names)).tolist()
        if choice(shape, "shape", ("triangle", "gaussian")) == "gaussian":
            sigma = (peaks[1] - peaks[0]) / math.sqrt(8 * math.log(2))
            sets = [gaussian(peak, sigma) for peak in peaks]
        else:
            sets = [
                trapezoid(-math.inf, -math.inf, *peaks[:2]),
                *map(triangle, peaks, peaks[1:], peaks[2:]),
                trapezoid(peaks[-2], peaks[-1], math.inf, math.inf),
            ]
        return cls(name, (low, high), dict(zip(names, sets, strict=True)), default=default)

    def __getitem__(self, term: str) -> Any:
        if term not in self.terms:
            raise KeyError(f"{self.name!r} has no term {term!r}. {suggestion(term, self.terms)}")
        return self.terms[term]

    __iter__ = None  # Without this, __getitem__ would be tried with 0, 1, ...

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"terms": dict(self.terms)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, terms=MappingProxyType(state["terms"]))

    def __repr__(self) -> str:
        default = "" if self.default is None else f", default={self.default}"
        return f"Variable({self.name!r}, {self.range}, {dict(self.terms)}{default})"


def with_defaults(outputs: Sequence[Variable], value: Any) -> list[Variable]:
    """The outputs with new defaults, as a system's `with_default` takes them."""
    values = {output.name: output.default for output in outputs}
    given = value if isinstance(value, Mapping) else dict.fromkeys(values, value)
    for name in given.keys() - values.keys():
        raise ValueError(f"There is no output {name!r:.60}. {suggestion(name, values)}")
    changed = []
    for output in outputs:
        default = given.get(output.name, output.default)
        if isinstance(default, str) and choice(default, "A default in words", ["middle"]):
            default = sum(output.range) / 2
        changed.append(Variable(output.name, output.range, output.terms, default=default))
    return changed


def _checked_number(value: Any, what: str) -> float:
    return real_number(value, what, -LARGEST, LARGEST)


def _checked_name(name: object, what: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"{what} must be text, but got {name!r:.60}.")
    if not name or "\n" in name or "\r" in name:
        raise ValueError(f"{what} must be one line of text, not empty, but got {name!r:.60}.")
    return str(name)


def _checked_term(term: object, key: str, name: str) -> Term:
    if isinstance(term, MembershipFunction | Linear):
        return term
    if isinstance(term, numbers.Real):
        return _checked_number(term, f"Term {key!r} of {name!r}")
    raise TypeError(
        f"Term {key!r} of {name!r} must be a membership function such as triangle(0, 1, 2) or, "
        f"in a Sugeno output, a number or linear(...), but got {term!r:.60}."
    )


def _checked_range(ends: Any, name: str, needs_width: bool) -> tuple[float, float]:
    what = f"The range of {name!r}"
    try:
        low, high = ends
    except (TypeError, ValueError):
        raise ValueError(f"{what} must be a pair (low, high), but got {ends!r:.60}.") from None
    low, high = (_checked_number(end, what) for end in (low, high))
    if high - low < (1 / LARGEST if needs_width else 0):
        raise ValueError(f"{what} must have low < high, but got ({low}, {high}).")
    return low, high


def _partition_names(terms: int | Iterable[str]) -> Sequence[str]:
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        count = whole_number(terms, "terms", 2, MOST_TERMS)
        return USUAL_NAMES.get(count) or [f"term{i + 1}" for i in range(count)]
    names = list(terms)
    if len(names) < 2 or len(set(names)) < len(names):
        raise ValueError(f"A partition needs two or more different names, but got {names!r:.80}.")
    return names
