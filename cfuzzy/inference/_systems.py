"""Mamdani, Sugeno and Tsukamoto systems."""

from typing import Any, ClassVar

from cfuzzy._json_format import State
from cfuzzy._options import choice
from cfuzzy.inference._base import InferenceSystem, Variables
from cfuzzy.inference._formats.description import Description
from cfuzzy.inference._formats.state import from_state
from cfuzzy.inference._variables import Linear, Variable
from cfuzzy.sets import MembershipFunction


class Mamdani(InferenceSystem):
    """Rules that conclude fuzzy sets, which are joined and then reduced to a number.

    Parameters
    ----------
    inputs, outputs : Variable or list of Variable
    rules : text, list or data frame
        Text such as "if heat is high then fan is fast"; or a list of texts, of rules, or of rows
        that name a term for each variable; or a frame of such rows.
    conjunction : {"min", "product", "lukasiewicz", "drastic", "einstein", "hamacher"}
        The meaning of "and".
    disjunction : {"max", "probor", "lukasiewicz", "drastic", "einstein", "hamacher"}
        The meaning of "or".
    implication : str, default "min"
        How a rule's strength limits the set that it concludes: any `conjunction`.
    aggregation : str, default "max"
        How those sets are joined: any `disjunction`, or "sum".
    defuzzifier : str, default "centroid"
        "centroid", "bisector", or the smallest, mean or largest of maxima: "som", "mom", "lom".
        "som-magnitude" and "lom-magnitude" take the maximum nearest to 0 and farthest from it, as
        MATLAB does. "mom-first" takes the middle of the leftmost maximum, as fuzzylite does.
    clip : bool, optional
        By default, an input outside its range is held to the nearest end, with a warning. True
        does so without the warning, and False uses the input as it is.
    name : str, default "system"

    References
    ----------
    Mamdani, E. H. and Assilian, S. (1975). An experiment in linguistic synthesis with a fuzzy logic
    controller. International Journal of Man-Machine Studies, 7, 1-13.

    Examples
    --------
    >>> heat = cf.Variable.partition("heat", (0, 40), ["cool", "hot"])
    >>> fan = cf.Variable.partition("fan", (0, 9), ["slow", "fast"])
    >>> rules = "if heat is cool then fan is slow; if heat is hot then fan is fast"
    >>> round(cf.Mamdani(heat, fan, rules)(heat=40)["fan"], 6)
    6.0
    """

    kind = "mamdani"
    _defuzzifiers = (
        *("centroid", "bisector", "som", "mom", "lom"),
        *("som-magnitude", "lom-magnitude", "mom-first"),
    )

    def __init__(
        self,
        inputs: Variables,
        outputs: Variables,
        rules: Any,
        *,
        conjunction: str = "min",
        disjunction: str = "max",
        implication: str = "min",
        aggregation: str = "max",
        defuzzifier: str = "centroid",
        clip: bool | None = None,
        name: str = "system",
    ) -> None:
        self._build(
            *(inputs, outputs, rules),
            conjunction=conjunction,
            disjunction=disjunction,
            implication=implication,
            aggregation=aggregation,
            defuzzifier=defuzzifier,
            clip=clip,
            name=name,
        )


class _Weighted(InferenceSystem):
    _usual_norms: ClassVar[tuple[str, str]]

    def __init__(
        self,
        inputs: Variables,
        outputs: Variables,
        rules: Any,
        *,
        conjunction: str | None = None,
        disjunction: str | None = None,
        aggregation: str = "sum",
        defuzzifier: str = "weighted-average",
        clip: bool | None = None,
        name: str = "system",
    ) -> None:
        self._build(
            *(inputs, outputs, rules),
            conjunction=self._usual_norms[0] if conjunction is None else conjunction,
            disjunction=self._usual_norms[1] if disjunction is None else disjunction,
            aggregation=aggregation,
            defuzzifier=defuzzifier,
            clip=clip,
            name=name,
        )


class Sugeno(_Weighted):
    """Rules that conclude numbers or `linear` functions, averaged by the rules' strengths.

    Parameters
    ----------
    inputs, outputs, rules, clip, name
        As in `Mamdani`, but the outputs' terms are numbers or `linear` functions.
    conjunction, disjunction : str, optional
        As in `Mamdani`. By default "product" and "probor", as in MATLAB.
    aggregation : str, default "sum"
        Joins the strengths of rules that conclude the same term: "sum", or any `disjunction`.
    defuzzifier : {"weighted-average", "weighted-sum"}

    References
    ----------
    Takagi, T. and Sugeno, M. (1985). Fuzzy identification of systems and its applications to
    modeling and control. IEEE Transactions on Systems, Man, and Cybernetics, 15, 116-132.

    Examples
    --------
    >>> heat = cf.Variable.partition("heat", (0, 40), ["cool", "hot"])
    >>> fan = cf.Variable("fan", (0, 100), {"off": 0, "rising": cf.linear({"heat": 2}, 20)})
    >>> cf.Sugeno(heat, fan, [("cool", "off"), ("hot", "rising")])(heat=20)
    {'fan': 30.0}
    """

    kind = "sugeno"
    _usual_norms = "product", "probor"

    def _check_output(self, variable: Variable, input_names: tuple[str, ...]) -> None:
        for name, term in variable.terms.items():
            what = f"Term {name!r} of {variable.name!r}"
            if isinstance(term, MembershipFunction):
                raise TypeError(
                    f"{what} is {term!r:.60}, but a Sugeno output needs a number or linear(...). "
                    "For fuzzy conclusions, use Mamdani."
                )
            if isinstance(term, Linear):
                term._in_order(input_names, what)


class Tsukamoto(_Weighted):
    """Rules that conclude monotonic sets: each gives the value at which its set has its strength.

    Parameters
    ----------
    inputs, outputs, rules, clip, name
        As in `Mamdani`, but each concluded term must only rise or only fall over its range.
    conjunction, disjunction : str, optional
        As in `Mamdani`. By default "min" and "max".
    aggregation : {"sum"}
    defuzzifier : {"weighted-average", "weighted-sum"}

    References
    ----------
    Tsukamoto, Y. (1979). An approach to fuzzy reasoning method. Advances in Fuzzy Set Theory and
    Applications, North-Holland, 137-149.

    Examples
    --------
    >>> heat = cf.Variable.partition("heat", (0, 40), ["cool", "hot"])
    >>> fan = cf.Variable("fan", (0, 100), {"fast": cf.triangle(20, 100, 100)})
    >>> round(cf.Tsukamoto(heat, fan, "if heat is hot then fan is fast")(heat=10)["fan"], 6)
    40.0
    """

    kind = "tsukamoto"
    _usual_norms = "min", "max"
    _aggregations = ("sum",)


def build_system(description: Description) -> InferenceSystem:
    kind, inputs, outputs, rules, options = description
    classes = {each.kind: each for each in (Mamdani, Sugeno, Tsukamoto)}
    return classes[choice(kind, "A system's type", classes)](inputs, outputs, rules, **options)


def system_from_state(state: State) -> InferenceSystem:
    return build_system(from_state(state))
