"""Opens the files of other tools as systems."""

import os
from collections.abc import Callable

from cfuzzy._migrations import OLD_FIS_DIALECT
from cfuzzy.inference._base import InferenceSystem
from cfuzzy.inference._chain import Chain, chain
from cfuzzy.inference._formats import fcl_reader, fis_reader, fll_reader
from cfuzzy.inference._formats.dialects import interpret
from cfuzzy.inference._formats.draft import Draft
from cfuzzy.inference._formats.saving import checked_dialect, warn
from cfuzzy.inference._formats.text import LineError, at, read_text
from cfuzzy.inference._formats.vocabulary import FCL_DIALECTS, FIS_DIALECTS
from cfuzzy.inference._systems import build_system


def read_fis(
    path: str | os.PathLike[str], *, dialect: str | None = None, encoding: str = "utf-8"
) -> InferenceSystem:
    """Open a .fis file of MATLAB, Octave or fuzzylite.

    The three tools give some files different meanings. The system gives the numbers of the one
    that wrote the file.

    Parameters
    ----------
    path : str or path-like
        The file.
    dialect : {"matlab", "octave", "fuzzylite", "cfuzzy-0.1"}, optional
        Whose meaning to follow. By default MATLAB's, unless the file has something that only
        Octave, fuzzylite or cfuzzy 0.1 writes.
    encoding : str, default "utf-8"
        How the text was saved.

    Returns
    -------
    InferenceSystem
        Repeated names are told apart by a suffix: a, a_2, a_3.

    Raises
    ------
    ValueError
        With the line and the cause, if the file is damaged or has something unsupported.

    Examples
    --------
    >>> heat, fan = (cf.Variable.partition(name, (0, 40), 2) for name in ("heat", "fan"))
    >>> cf.Mamdani(heat, fan, [("low", "low"), ("high", "high")]).write_fis("fan.fis")
    >>> cf.read_fis("fan.fis")
    <Mamdani 'system': 'heat' -> 'fan', 2 rules>
    """
    dialect = checked_dialect(dialect, (*FIS_DIALECTS, OLD_FIS_DIALECT))
    (system,) = _read(path, encoding, lambda text: fis_reader.read_fis(text, dialect))
    return system


def read_fll(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> InferenceSystem | Chain:
    """Open a file in fuzzylite's own language, FLL.

    Parameters
    ----------
    path : str or path-like
        The file.
    encoding : str, default "utf-8"
        How the text was saved.

    Returns
    -------
    InferenceSystem or Chain
        A chain, which is called in the same way, if the outputs differ in kind or in methods.

    Raises
    ------
    ValueError
        With the line and the cause, if the file is damaged or has something unsupported.

    Examples
    --------
    >>> heat, fan = (cf.Variable.partition(name, (0, 40), 2) for name in ("heat", "fan"))
    >>> cf.Tsukamoto(heat, fan, [("low", "low"), ("high", "high")]).write_fll("fan.fll")
    >>> round(cf.read_fll("fan.fll")(heat=10)["fan"], 9)
    10.0
    """
    return _as_one(_read(path, encoding, fll_reader.read_fll))


def read_fcl(
    path: str | os.PathLike[str],
    *,
    dialect: str | None = None,
    block: str | None = None,
    encoding: str = "utf-8",
) -> InferenceSystem | Chain:
    """Open a file in the Fuzzy Control Language of IEC 61131-7.

    Parameters
    ----------
    path : str or path-like
        The file.
    dialect : {"iec", "jfuzzylogic", "fuzzylite"}, optional
        Whose meaning to follow. By default the file's contents decide. If they do not, and the
        answer would differ, the error asks for a dialect.
    block : str, optional
        The name of the function block, in a file that has several.
    encoding : str, default "utf-8"
        How the text was saved.

    Returns
    -------
    InferenceSystem or Chain
        A chain, which is called in the same way, if the outputs differ in kind or in methods.

    Raises
    ------
    ValueError
        With the line and the cause, if the file is damaged or has something unsupported.

    Examples
    --------
    >>> heat, fan = (cf.Variable.partition(name, (0, 40), 2) for name in ("heat", "fan"))
    >>> cf.Mamdani(heat, fan, [("low", "low"), ("high", "high")]).write_fcl("fan.fcl")
    >>> print(cf.read_fcl("fan.fcl").rules[1])
    if heat is high then fan is high
    """
    dialect = checked_dialect(dialect, FCL_DIALECTS)
    return _as_one(_read(path, encoding, lambda text: fcl_reader.read_fcl(text, dialect, block)))


def _read(
    path: str | os.PathLike[str], encoding: str, parse: Callable[[str], Draft]
) -> list[InferenceSystem]:
    path = os.fspath(path)
    systems = []
    try:
        draft = parse(read_text(path, encoding))
        for line, description in interpret(draft):
            with at(line):  # What is left to go wrong concerns the outputs' terms.
                systems.append(build_system(description))
    except LineError as problem:
        raise ValueError(f"{path}, line {problem.args[0]}: {problem.args[1]}") from None
    warn([f"{path}, line {line}: {note}" for line, note in sorted(draft.notes)], stacklevel=3)
    return systems


def _as_one(systems: list[InferenceSystem]) -> InferenceSystem | Chain:
    return systems[0] if len(systems) == 1 else chain(*systems, name=systems[0].name)
