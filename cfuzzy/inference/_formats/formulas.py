"""Reads a formula that is linear in the inputs. It is parsed as text, and never run as code.

sum     = product {("+" | "-") product}
product = factor {("*" | "/") factor}
factor  = {"+" | "-"} (number | input | "(" sum ")")
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import NoReturn

from cfuzzy.inference._formats.text import DECIMAL, END, LineError, Words, at
from cfuzzy.inference._parser import DEEPEST
from cfuzzy.inference._variables import Term, linear

ONE = ""  # the key of the constant, beside the inputs' names
Form = dict[str, float]


def read_formula(words: Words, inputs: Collection[str], end: str = END) -> Term:
    form = _sum(words, inputs, 0)
    if words.peek() != end:
        _refuse(words, f"has {words.peek()!r:.60}" if words.peek() else "is cut short")
    with at(words.line):
        function = linear({name: form[name] for name in form if name != ONE}, form.get(ONE, 0.0))
    return function if function.names else function.constant


def _sum(words: Words, inputs: Collection[str], depth: int) -> Form:
    total: Counter[str] = Counter()
    total.update(_product(words, inputs, depth))
    while words.peek() in ("+", "-"):  # The sign belongs to the next factor.
        total.update(_product(words, inputs, depth))
    return dict(total)


def _product(words: Words, inputs: Collection[str], depth: int) -> Form:
    form = _factor(words, inputs, depth)
    while words.peek() in ("*", "/"):
        divides = words.take("an operator") == "/"
        other = _factor(words, inputs, depth)
        if not divides and set(form) == {ONE}:
            form, other = other, form
        if set(other) != {ONE}:
            _refuse(words, "divides by an input" if divides else "multiplies inputs")
        if divides and other[ONE] == 0:
            _refuse(words, "divides by 0")
        form = {k: v / other[ONE] if divides else v * other[ONE] for k, v in form.items()}
    return form


def _factor(words: Words, inputs: Collection[str], depth: int) -> Form:
    sign = 1.0
    while words.peek() in ("+", "-"):
        sign *= -1 if words.take("a sign") == "-" else 1
    if depth > DEEPEST:
        _refuse(words, f"has brackets more than {DEEPEST} deep")
    word = words.take("the rest of the formula")
    if word in inputs:
        return {word: sign}
    if re.fullmatch(DECIMAL, word):
        return {ONE: sign * float(word)}
    if word != "(":
        _refuse(words, f"has {word!r:.60}")
    form = _sum(words, inputs, depth + 1)
    if not words.accept(")"):
        _refuse(words, f"has {words.peek()!r:.60} in place of ')'")
    return {name: sign * value for name, value in form.items()}


def _refuse(words: Words, reason: str) -> NoReturn:
    wanted = "a formula must be linear in the inputs, such as 2 * a - b / 3 + 1"
    raise LineError(words.line, f"{wanted}, but this one {reason}.")
