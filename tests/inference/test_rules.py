"""Rules as text and as tables."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cfuzzy as cf

ON = {"on": cf.triangle(0, 1, 1), "off": cf.triangle(0, 0, 1)}
ABC = [cf.Variable(name, (0, 1), ON) for name in "abc"]
OUT = cf.Variable("y", (0, 1), {"one": 1, "two": 2}, default=0)
A, B, C = 0.2, 0.5, 0.9


def strength_system(rules, inputs=ABC, **options):
    return cf.Sugeno(inputs, OUT, rules, defuzzifier="weighted-sum", **options)


@pytest.mark.parametrize(
    ("premise", "expected"),
    [
        ("a is on and b is on and c is on", A * B * C),
        ("a is on or b is on and c is on", max(A, B * C)),
        ("b is on and c is on or a is on", max(A, B * C)),
        ("(c is on or b is on) and a is on", C * A),
        ("not a is on and b is on", (1 - A) * B),
        ("not (a is on and b is on)", 1 - A * B),
        ("NOT not a IS on", A),
        ("a is not on", 1 - A),
        ("a is Very on", A**2),
        ("a is not very on", 1 - A**2),
        ("a is very not on", (1 - A) ** 2),
        ("a is somewhat extremely on", A**1.5),
        ("a is not on^1.7", 1 - A**1.7),
        ("a is on and a is on and a is off", A * A * (1 - A)),
        ("((('a' is \"on\")))", A),
        ("always", 1),
    ],
)
def test_premises(premise, expected, variant):
    system = strength_system(f"If {premise} THEN y is one with 0.5", disjunction="max")
    assert system(A, B, C)["y"] == pytest.approx(expected / 2, abs=1e-15)
    assert system.explain(A, B, C).strengths == pytest.approx([expected / 2], abs=1e-15)
    assert system.replace(rules=str(system.rules[0])).rules == system.rules


@pytest.mark.parametrize(
    "norm", ["min", "product", "lukasiewicz", "drastic", "einstein", "hamacher"]
)
def test_norms_are_those_of_sets(norm, variant):
    X = np.random.default_rng(0).choice([0.1, 0.6, 0.8, 1], (50, 3))
    X[:, 0] = 1
    system = strength_system(
        "if a is on and b is on and c is on then y is one; if b is on or c is on then y is two",
        conjunction=norm,
        disjunction={"min": "max", "product": "probor"}.get(norm, norm),
    )
    name = norm.replace("min", "minimum")
    expected = cf.t_norm(X[:, 1], X[:, 2], name) + 2 * cf.t_conorm(X[:, 1], X[:, 2], name)
    assert system.evaluate(X)[:, 0] == pytest.approx(expected)


def test_layouts_of_text_give_the_same_rules():
    plain = strength_system(
        ["if a is on or b is off then y is one with 0.5", "if c is on then y is two"]
    )
    for text in [
        "\ufeff# note\r\n\r\nif a is on  # why\r\n\tor b is off\r\nthen y is one with .5"
        "\r\nif c is on then y is two",
        "if a is on or b is off then y is one with 5e-1; if c is on then y is two;",
        "1. If (a is on) or (b is off) then (y is one) (0.5)\n2. If (c is on) then (y is two) (1)",
        "1. if a is on or b is off then y is one with 0.5\n2. if c is on then y is two",
    ]:
        assert strength_system(text).rules == plain.rules
    assert (
        len(strength_system("1. if a is on then y is one\n2. if a is on then y is two").rules) == 2
    )


@pytest.mark.parametrize(
    "name",
    ["温度", "température", "air flow", "if", "IS", "not", "and", "very", "a-b*c", "it's"]
    + ['say "x"', "(x)", "#1", " padded ", "always", "0.5", "x^2", "'"],
)
def test_any_name_can_be_written(name):
    variable = cf.Variable(name, (0, 1), {name: ON["on"], "other": ON["off"]})
    system = strength_system([(name, "one")], [variable])
    assert system(**{name: A})["y"] == A
    assert system.replace(rules=str(system.rules[0])).rules == system.rules


def test_names_need_no_quotes_where_they_are_clear():
    terms = {"very high": ON["on"], "high": ON["off"], "so so": ON["on"], "很高": ON["on"]}
    inputs = [cf.Variable("rise and fall", (0, 1), terms)]
    for words, expected in [
        ("very high", A),
        ('very "high"', (1 - A) ** 2),
        ("not very high", 1 - A),
        ("very so so", A**2),
        ("很高", A),
    ]:
        system = strength_system(f"if rise and fall is {words} then y is one", inputs)
        assert system(A)["y"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            "if servce is poor then tip is cheap",
            r"column 4\): 'servce' is not an input\. Did you mean 'service'",
        ),
        (
            "if service is very pour then tip is cheap",
            r"column 20.*no term 'pour'\. Did you mean 'poor'",
        ),
        ("if tip is cheap then tip is cheap", "'tip' is not an input but an output"),
        ("if food is tasty then food is tasty", "'food' is not an output but an input"),
        ("if food tasty then tip is cheap", "expected 'is', but found 'tasty'"),
        ("food is tasty then tip is cheap", "expected 'if'"),
        ("if (food is tasty then tip is cheap", r"expected 'and', 'or' or '\)', but found 'then'"),
        (
            "if food is tasty and then tip is cheap",
            "expected the name of an input, but found 'then'",
        ),
        ("if food is tasty", "but the rule ends"),
        ("if food is tasty then tip is cheap with 2", "a weight from 0 to 1, but found '2'"),
        ("if food is tasty then tip is cheap with nan", "a weight from 0 to 1"),
        ("if food is tasty then tip is cheap with 0,5", "found ','"),
        ("if food is tasty then tip is cheap or tip is average", "found 'or'"),
        ('if food is "tasty then tip is cheap', "never closed"),
        ("if " + "(" * 5000, "at most 100 deep"),
    ],
)
def test_errors_name_the_place_and_the_cause(tipper, rule, message):
    with pytest.raises(ValueError, match=message):
        tipper.replace(rules=rule)


def test_an_error_shows_the_rule(tipper):
    with pytest.raises(ValueError) as error:
        tipper.replace(
            rules="if food is tasty then tip is cheap\n\n  if food is Tasty then tip is cheap"
        )
    assert str(error.value).splitlines() == [
        "Rule 2 (line 3, column 14): 'food' has no term 'Tasty'. Did you mean 'tasty'? "
        "The choices are 'rancid', 'tasty'.",
        "    if food is Tasty then tip is cheap",
        "               ^^^^^",
    ]
    with pytest.raises(ValueError, match="Rule 1.*'service' is not an input"):
        tipper.replace(inputs=tipper.inputs[1])


def test_tables():
    expected = strength_system(
        "if a is on and c is not very off then y is one; if b is off then y is two with 0.5"
    ).rules
    columns = {
        "y": ["one", "two"],
        "a": ["on", None],
        "b": [None, "off"],
        "c": ["not very off", "-"],
        "weight": [None, 0.5],
    }
    for table in [
        [("on", None, "not very off", "one"), ("", "off", None, "two", 0.5)],
        [{"a": "on", "c": "not very off", "y": "one"}, {"b": "off", "y": "two", "weight": 0.5}],
        pd.DataFrame(columns),
        pl.DataFrame(columns),
    ]:
        assert strength_system(table).rules == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("on", "one"), "a term for each of 'a', 'b', 'c', 'y'"),
        ((1, 1, 1, 1), "the name of a term, or None, for 'a'"),
        (("on", "of", None, "one"), "Rule 1.*Did you mean 'off'"),
        (("on", "on", "on", None), "no term of any output"),
        (("on", "on", "on", "one", 7), "weight of rule 1"),
        ({"a": "on", "y": "one", "wieght": 1}, "Did you mean 'weight'"),
    ],
)
def test_bad_rows(row, message):
    with pytest.raises((ValueError, TypeError), match=message):
        strength_system([row])


def test_grid():
    rules = cf.rule_grid(ABC[0], ABC[1], OUT, "one -\n two one\n")
    assert [str(rule) for rule in strength_system(rules).rules] == [
        "if a is on and b is on then y is one",
        "if a is off and b is on then y is two",
        "if a is off and b is off then y is one",
    ]
    with pytest.raises(ValueError, match=r"2 rows for 'a', each with 2 cells.*\[2, 1\]"):
        cf.rule_grid(ABC[0], ABC[1], OUT, [["one", "two"], ["one"]])


def test_mangled_text_parses_or_gives_a_clear_error():
    rng = random.Random(0)
    rule = "if ( a is not very on ^ 2 or b is 'off' ) and c is on then y is one with 0.5"
    words = rule.split()
    extras = [*words, '"', "'", "\n", "#", ";", ",", "\0", "İ", "always", "nothing", "1.", ""]
    extras += ["=>", "==", "~=", "&", "|", ".", "%", "“", "R1:"]
    n_parsed = 0
    for _ in range(1500):
        mangled = list(words)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(mangled))
            mangled[at : at + rng.randint(0, 2)] = rng.choices(extras, k=rng.randint(0, 2))
        try:
            system = strength_system(" ".join(mangled))
        except ValueError as error:
            assert str(error).startswith("Rule ")
        else:
            n_parsed += 1
            assert system.replace(rules=list(map(str, system.rules))).rules == system.rules
    assert n_parsed > 50


@pytest.mark.parametrize(
    "text",
    [
        "a==on & b~=off => y=one (0.5)\nc==on | a==off => y=two (1)",
        "a==on&&b!=off=>y=one with 0.5\nc==on||a==off=>y=two",
        "1. (a==on) & (b~=off) => (y=one)(0.5)\n2. (c==on) | (a==off) => (y=two)(1)",
        "(a==on) & (b~=off) => (y=one) with 0.5\n(c==on) | (a==off) => (y=two)",
        "R1: If a is on and b is not off, then y is one with 0.5.\n"
        "R2: If c is on or a is off, then y is two.",
        "RULE 1 : IF a IS on AND b IS NOT off THEN y IS one WITH 0.5;\n"
        "RULE 2 : IF c IS on OR a IS off THEN y IS two;",
        "- if a = on and b != off then y = one (0.5)\n• if c = on or a = off then y = two",
        "% note\nif “a” is on and b is not off then y is one with .5 // why\n"
        "if c is on or a is off then y is two % if a is on then y is one",
        "1. if a = on and b is not off then y is one (0.5) 2. if c is on or a is off then y is two",
    ],
)
def test_other_notations(text):
    assert list(map(str, strength_system(text).rules)) == [
        "if a is on and b is not off then y is one with 0.5",
        "if c is on or a is off then y is two",
    ]


@pytest.mark.parametrize("name", ["R&D", ">=5", "on %", "a|b", "approx.", "on // off", "&", "=>"])
def test_signs_in_names_are_letters(name):
    inputs = [cf.Variable(name, (0, 1), {name: ON["on"], "on": ON["off"]})]
    for template in "if {0} is {0} then y is one", "IF ({0} is {0}) then y is one":
        assert strength_system(template.format(name), inputs)(A)["y"] == A


def test_a_plain_line_may_continue_on_the_next():
    rules = strength_system(
        "if a is on then y is one\nwith 0.5\nif a is on and b is on then y is one\n and y is two"
    ).rules
    assert [(rule.weight, len(rule.conclusions)) for rule in rules] == [(0.5, 1), (1, 2)]


def test_errors_say_whose_term_a_word_is(tipper):
    with pytest.raises(ValueError, match="'good' is not an input.*as in: service is good"):
        tipper.replace(rules="if service is poor or good then tip is cheap")
    with pytest.raises(ValueError, match=r"Rule 2 \(line 2, column 22\).*no term 'chep'\."):
        tipper.replace(rules="food==tasty => tip=cheap\nservice==poor => tip=chep\nfood==tasty =>")


def test_matlabs_rule_list(tipper):
    rows = np.array([[1, 1, 1, 1, 2], [2, 0, 2, 1, 1], [3, 2, 3, 1, 2]])
    assert tipper.replace(rules=rows).rules == tipper.rules
    (rule,) = tipper.replace(rules=[[-1, 2.2, 3, 0.5, 1]]).rules
    assert str(rule).startswith("if service is not poor and food is very tasty then")
    for index in 3, np.nan, np.inf:
        with pytest.raises(ValueError, match="Rule 1: 'food' has 2 terms"):
            tipper.replace(rules=[[1, index, 1, 1, 1]])


@pytest.mark.parametrize(
    ("hedges", "expected"),
    [("not", [0, 0.75, 0]), ("not very", [0, 0.5, 0]), ("very", [0, 0.5, 1])],
)
def test_hedges_on_a_sugeno_conclusion_act_on_its_strength(hedges, expected, variant):
    system = strength_system(f"if a is on then y is {hedges} one; if always then y is two")
    assert system([0, 0.25, 1], 0, 0)["y"] - 2 == pytest.approx(expected)
    assert system.explain(0.25, 0, 0).output_sets["y"].degrees == pytest.approx([expected[1], 1])
