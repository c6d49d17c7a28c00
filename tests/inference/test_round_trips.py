"""Whatever is written is read back with the same numbers, and damaged files do no harm."""

import random
import re
import subprocess
import sys
import warnings

import pytest
from numpy.testing import assert_allclose
from random_systems import answers, random_system, rows, written_files

import cfuzzy as cf

TARGETS = [(".fis", dialect) for dialect in (None, "matlab", "octave", "fuzzylite")]
TARGETS += [(".fcl", dialect) for dialect in (None, "iec", "jfuzzylogic", "fuzzylite")]
TARGETS += [(".fll", None)]
ODD_WORDS = [
    "1e999",
    "-inf",
    "nan",
    "1e-320",
    "0",
    "-1",
    "9" * 30,
    "(",
    "(*",
    "not",
    "any",
    "seldom",
]
ODD_WORDS += ["sugeno", "tsukamoto", "linear", "Function", "Constant", "false", "COGS", "y", "٣"]


@pytest.mark.parametrize(("suffix", "dialect"), TARGETS)
def test_a_round_trip_changes_no_output(suffix, dialect, tmp_path):
    files = list(written_files(tmp_path, suffix, dialect, 60))
    assert len(files) >= 3
    for system, path in files:
        X = rows(system)
        again = answers(cf.read_system(path), X)
        assert_allclose(again, answers(system, X), 0, 1e-7, err_msg=path.read_text())


def read_or_refuse(path):
    """Whether the file opens and runs. Otherwise its error must name a line."""
    with warnings.catch_warnings(action="ignore", category=cf.FormatWarning):
        try:
            system = cf.read_system(path)
        except ValueError as error:
            assert re.match(r".*\.f.., line \d+: ", str(error)), path.read_text()
            return False
    return answers(system, rows(system, 3)).shape == (3, len(system.outputs))


@pytest.mark.parametrize("suffix", [".fis", ".fll", ".fcl"])
def test_mangled_files_open_or_name_a_line(suffix, tmp_path):
    rng, path, n_opened = random.Random(0), tmp_path / f"mangled{suffix}", 0
    texts = [file.read_text() for _, file in written_files(tmp_path, suffix, None, 20)]
    for _ in range(400):
        text = rng.choice(texts)
        pieces = re.findall(rng.choice([r"[\w.]+|.|\n"] * 3 + [r".*\n"]), text)
        extras = rng.choice([pieces, ODD_WORDS])
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(pieces))
            pieces[at : at + rng.randint(0, 2)] = rng.choices(extras, k=rng.randint(0, 2))
        path.write_text("".join(pieces), "utf-8")
        n_opened += read_or_refuse(path)
    assert n_opened > 30


@pytest.mark.parametrize("suffix", [".fis", ".fcl"])
def test_a_file_cut_anywhere_is_refused(suffix, tmp_path):
    _, path = next(written_files(tmp_path, suffix, None, 20))
    text = path.read_text().rstrip()
    for length in [*range(0, len(text), 7), *range(len(text) - 40, len(text))]:
        path.write_text(text[:length])
        assert not read_or_refuse(path), text[:length]


FLL = """Engine: e
InputVariable: a
  range: 0 1
  term: t Ramp 0 1
OutputVariable: y
  range: 0 1
  aggregation: Maximum
  defuzzifier: WeightedAverage
  term: t Function {formula}
RuleBlock:
  rule: if {premise} then y is t
"""
UNDER_A_CAP = """
import pathlib, resource, sys, cfuzzy
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
# Free-threaded Python reserves a gigabyte at the start.
pages = int(pathlib.Path("/proc/self/statm").read_text().split()[5])
resource.setrlimit(resource.RLIMIT_DATA, (2**30 + pages * resource.getpagesize(),) * 2)
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        sys.exit(f"{path} opened as {cfuzzy.read_system(path)}")
    except ValueError as error:
        assert len(str(error)) < 1000, path
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
def test_files_that_would_swell_are_refused_within_a_cap(tmp_path):
    n, plain = 30_000, FLL.format(formula="a", premise="a is t")
    fis = "[System]\nType='mamdani'\n[Input1]\nRange=[0 1]\n"
    files = {
        "brackets.fll": FLL.format(formula="a", premise="(" * n),
        "hedges.fll": FLL.format(formula="a", premise="a is " + "seldom " * n + "t"),
        "formula.fll": FLL.format(formula="(" * n, premise="a is t"),
        "doubling.fll": plain + "  rule: if y is t and y is t then y is t\n" * 100,
        "digits.fll": plain.replace("0 1", "1" * n + "x 1"),
        "comments.fcl": "(*" * n,
        "blocks.fcl": "FUNCTION_BLOCK " * n,
        "variables.fcl": "FUNCTION_BLOCK f VAR_INPUT " + "a : REAL; " * n,
        "quotes.fis": fis + "MF1=" + "'" * n + "\n[Output1]\n[Rules]",
        "spaces.fis": fis + "Name=" + "' " * n + "x\n[Output1]\n[Rules]",
        "long.fis": " " * 20_000_001,
        "deep.json": "[" * n,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    subprocess.run([sys.executable, "-c", UNDER_A_CAP, tmp_path], check=True, timeout=300)


def test_a_suffix_names_the_format(tmp_path):
    system = random_system(0)
    cf.write_system(system, tmp_path / "A.JSON")
    assert cf.read_system(tmp_path / "A.JSON").rules == system.rules
    with pytest.raises(ValueError, match=r"a\.txt must end in one of '\.fis'"):
        cf.write_system(system, tmp_path / "a.txt")
    with pytest.raises(ValueError, match=r"dialect is for \.fis and \.fcl files, not \.fll"):
        cf.read_system("a.fll", dialect="octave")
    with pytest.raises(ValueError, match="dialect must be one of 'iec'"):
        cf.read_system("a.fcl", dialect="octave")
    with pytest.raises(ValueError, match="from a chain"):
        cf.write_system(cf.chain(system), tmp_path / "a.fis")
