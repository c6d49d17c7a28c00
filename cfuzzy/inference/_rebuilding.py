"""Systems with new values in their terms, made quickly enough for an optimiser's inner loop."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

from numpy.typing import ArrayLike

from cfuzzy._arrays import Floats
from cfuzzy.inference._definition import Definition
from cfuzzy.inference._parameters import Catalog, Parameters
from cfuzzy.inference._template import Template
from cfuzzy.inference._variables import Variable


class Parametric(Definition):
    """A rebuilt system shares its source's catalog and template, and makes variables on demand."""

    @property
    def parameters(self) -> Parameters:
        """The numbers in the system's terms, as a new vector with a name for each.

        They are the arguments of each shape, and the constants and slopes of Sugeno conclusions.
        Infinite shoulders, the degrees of `piecewise_linear` and compound sets are not among them.

        Returns
        -------
        Parameters

        Examples
        --------
        >>> x = cf.Variable("x", (0, 10), {"big": cf.gaussian(8, 2)})
        >>> y = cf.Variable("y", (0, 1), {"on": cf.linear([0.1], 0)})
        >>> cf.Sugeno(x, y, "if x is big then y is on").parameters
        x.big.mean     8
        x.big.sigma    2
        y.on.slope.x   0.1
        y.on.constant  0
        """
        return self._catalog.named(self._values)

    def with_parameters(self, parameters: ArrayLike | Mapping[str, float]) -> Self:
        """A system like this one, with other numbers in its terms.

        So that an optimiser may try any vector, corners that are out of order are sorted, and
        negative widths lose their sign.

        Parameters
        ----------
        parameters : array_like or mapping
            A value for each of `parameters`, in order, or new values for some of them by name.

        Returns
        -------
        InferenceSystem
            Of the same kind, with the same rules and options.

        Examples
        --------
        >>> x = cf.Variable("x", (0, 10), {"big": cf.gaussian(8, 2)})
        >>> y = cf.Variable("y", (0, 1), {"on": 1})
        >>> system = cf.Sugeno(x, y, "if x is big then y is on")
        >>> system.with_parameters({"x.big.mean": 7}).inputs[0]["big"]
        gaussian(7, 2)
        """
        values = self._catalog.read(parameters, self._values)
        program = self._template.fill(values)
        rebuilt = type(self).__new__(type(self))
        state = vars(rebuilt)
        state.update(self._options, _options=self._options, _names=self._names, rules=self.rules)
        state.update(_catalog=self._catalog, _values=values)
        if program is None:
            return rebuilt.replace()
        state.update(_template=self._template, _program=program)
        rebuilt._load(*program, self._names, self._catalog.output_names)
        return rebuilt

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:  # type: ignore[override]
        """The input variables.

        Examples
        --------
        >>> x, y = (cf.Variable.partition(name, (0, 1), 2) for name in "xy")
        >>> system = cf.Mamdani(x, y, [("low", "high"), ("high", "low")])
        >>> [variable.name for variable in system.inputs]
        ['x']
        """
        return self._catalog.build(self._values, range(len(self._names)))

    @cached_property
    def outputs(self) -> tuple[Variable, ...]:  # type: ignore[override]
        """The output variables.

        Examples
        --------
        >>> x, y = (cf.Variable.partition(name, (0, 1), 2) for name in "xy")
        >>> system = cf.Mamdani(x, y, [("low", "high"), ("high", "low")])
        >>> [variable.name for variable in system.outputs]
        ['y']
        """
        catalog = self._catalog
        return catalog.build(self._values, range(len(self._names), len(catalog.variables)))

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(self.inputs, self.outputs)

    @cached_property
    def _values(self) -> Floats:
        return self._catalog.values

    @cached_property
    def _template(self) -> Template:
        return Template(self, self._catalog, self._values)
