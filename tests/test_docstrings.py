"""Every public name has a numpydoc docstring whose example runs, and a type that users can name."""

import dataclasses
import doctest
import functools
import inspect
import re

import numpy as np
import pytest
from matplotlib import pyplot
from numpydoc.docscrape import NumpyDocString

import cfuzzy as cf


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("cfuzzy")


def function_of(member):
    """The function behind a method or property, or None for plain data."""
    if isinstance(member, functools.cached_property):
        return member.func
    member = getattr(member, "fget", None) or getattr(member, "__func__", member)
    return member if inspect.isfunction(member) else None


def public_names():
    """Yields (name, object, whether it is a property); an inherited member comes once."""
    seen = set()
    exported = {name: getattr(cf, name) for name in dir(cf) if not name.startswith("_")}
    exported |= {f"plot.{name}": getattr(cf.plot, name) for name in cf.plot.__all__}
    for name, thing in exported.items():
        if inspect.ismodule(thing) or not is_ours(thing):
            continue
        yield name, thing, False
        for owner in filter(is_ours, getattr(thing, "__mro__", ())):
            for attribute in vars(owner):
                member = inspect.getattr_static(thing, attribute)
                function = function_of(member)
                public = attribute == "__call__" or not attribute.startswith("_")
                if public and is_ours(function) and function not in seen:
                    seen.add(function)
                    is_property = isinstance(member, property | functools.cached_property)
                    yield f"{name}.{attribute}", function, is_property


NAMES = list(public_names())
EVERYTHING = {name: thing for name, thing, _ in NAMES}
CLASSES = {name: thing for name, thing in EVERYTHING.items() if inspect.isclass(thing)}
FUNCTIONS = {name: thing for name, thing, held in NAMES if not held and name not in CLASSES}


def docstring(thing):
    return NumpyDocString(inspect.getdoc(thing) or "")


def described(thing, *sections):
    entries = [entry for section in sections for entry in docstring(thing)[section]]
    return {name.strip(" *\\") for entry in entries for name in entry.name.split(",")}


def arguments(thing):
    names = inspect.signature(thing).parameters
    return {name for name in names if name not in ("self", "cls") and not name.startswith("_")}


def return_type(function):
    annotation = inspect.signature(function).return_annotation
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


@pytest.mark.parametrize("name", EVERYTHING)
def test_there_is_a_summary(name):
    assert docstring(EVERYTHING[name])["Summary"] != [""]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_describes_its_arguments_and_result(name):
    function = FUNCTIONS[name]
    assert described(function, "Parameters", "Other Parameters") == arguments(function)
    sections = docstring(function)
    assert sections["Returns"] or sections["Yields"] or return_type(function) == "None"


@pytest.mark.parametrize("name", [n for n, c in CLASSES.items() if not issubclass(c, Warning)])
def test_a_class_describes_its_arguments_or_fields(name):
    cls = CLASSES[name]
    if dataclasses.is_dataclass(cls) or docstring(cls)["Parameters"]:
        assert arguments(cls) - described(cls, "Parameters", "Attributes") == set()
        assert described(cls, "Parameters") - arguments(cls) == set()


@pytest.mark.parametrize("name", EVERYTHING)
def test_there_is_an_example(name):
    assert ">>>" in "".join(docstring(EVERYTHING[name])["Examples"])


@pytest.mark.parametrize("name", [n for n, t in EVERYTHING.items() if ">>>" in (t.__doc__ or "")])
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    text = inspect.getdoc(EVERYTHING[name])
    example = doctest.DocTestParser().get_doctest(text, {"cf": cf, "np": np}, name, None, None)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    failed = runner.run(example, out=report.append).failed
    pyplot.close("all")
    assert not failed, "".join(report)


@pytest.mark.parametrize("name", [name for name in EVERYTHING if name not in CLASSES])
def test_the_result_has_a_type(name):
    returned = return_type(EVERYTHING[name])
    assert not re.search(r"(^|\| )(Any|object|inspect._empty)( \||$)", returned)
    assert set(re.findall(r"cfuzzy[\w.]*\.(\w+)", returned)) <= set(cf.__all__)


def test_dir_lists_the_public_names_and_no_others():
    optional = {"FuzzyCMeans", "FuzzyRegressor", "FuzzyRuleClassifier", "validity_scorer"}
    assert {name for name in EVERYTHING if "." not in name} == {*cf.__all__, *optional}
