"""Systems exported as C headers."""

import numpy as np
import pytest
from embedding.c_library import ramps
from embedding.toolchain import build, run
from numpy.testing import assert_array_equal

import cfuzzy as cf

MAIN = r"""
#include <stdio.h>
#include "first.h"
#include "first.h"
#include "second.h"
int main(void) {
    double inputs[] = {0.2, 0.7, 0.9, 0.1}, outputs[4];
    int status = cfuzzy_evaluate_f64(&first_system, inputs, 2, first_n_inputs, 2, 0, outputs);
    for (int i = 0; i < 2 * first_n_outputs; i++) printf("%.17g ", outputs[i]);
    printf("|%s|%s", second_system.name, second_system.input_names[0]);
    return status;
}
"""
AWKWARD = 'température */ "); ??/ \\n %s {prefix} 温度1 #error'


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("kind", [cf.Mamdani, cf.Sugeno, cf.Tsukamoto])
def test_compiled_header_gives_pythons_numbers_and_names(tmp_path, kind, language):
    system = ramps(kind)
    system.write_c_header(tmp_path / "first.h")
    odd = cf.Variable(AWKWARD, (0, 1), {"any": cf.gaussian(0, 1)})
    second = cf.Sugeno(odd, cf.Variable("y", (0, 1), {"one": 1}), [["any", "one"]], name=AWKWARD)
    second.write_c_header(tmp_path / "second.h")
    (tmp_path / "main.c").write_text(MAIN)
    printed = run([build("main.c", tmp_path, language=language)], tmp_path)
    numbers, *names = printed.split("|")
    expected = system.evaluate([[0.2, 0.7], [0.9, 0.1]])
    assert_array_equal(np.array(numbers.split(), float), expected.ravel())
    assert names == [AWKWARD, AWKWARD]


def test_prefix_comes_from_the_file_name(tmp_path):
    ramps().write_c_header(tmp_path / "fan control-v1.2.h")
    assert " fan_control_v1_2_system =" in (tmp_path / "fan control-v1.2.h").read_text()
    ramps().write_c_header(str(tmp_path / "3.h"), prefix="third")
    assert " third_system =" in (tmp_path / "3.h").read_text()


@pytest.mark.parametrize("prefix", [None, "", "a;b", "a\n", "é", "cfuzzy", 3])
def test_prefix_must_be_a_c_name(tmp_path, prefix):
    with pytest.raises(ValueError, match="Pass a prefix"):
        ramps().write_c_header(tmp_path / "3.h", prefix=prefix)
    assert not list(tmp_path.iterdir())
