"""Runs compilers and programs as a user of the installed package would."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest

import cfuzzy as cf

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
COMPILERS = {"c": os.environ.get("CC", "cc"), "c++": os.environ.get("CXX", "c++")}
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


def need(*programs):
    for program in programs:
        if sys.platform == "win32" or shutil.which(program, path=PATH) is None:
            pytest.skip(f"needs {program} on a Unix system")


def run(command, folder, **environment):
    environment = os.environ | {"PATH": PATH} | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def decimals(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


def build(source, folder, *flags, language="c"):
    """Compiles with every warning as an error, and returns the program."""
    compiler, library = shlex.split(COMPILERS[language]), cf.get_library_dir()
    need(compiler[0])
    standard = "-std=c99" if language == "c" else "-std=c++11"
    paths = [f"-I{cf.get_include()}", f"-L{library}", f"-Wl,-rpath,{library}"]
    command = [*compiler, standard, *STRICT, *flags, "-x", language, source, "-o", "program"]
    run([*command, *paths, "-lcfuzzy", "-lm"], folder)
    return folder / "program"
