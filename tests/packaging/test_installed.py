"""What an installation holds, and what importing it does."""

import shutil
import subprocess
import sys
import sysconfig
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import cfuzzy as cf

PACKAGE = Path(cf.__file__).parent


def python(code, folder):
    command = [sys.executable, "-W", "error", "-c", code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_types_ship_for_every_compiled_module():
    modules = [path for path in PACKAGE.glob("_core/**/*") if path.suffix in EXTENSION_SUFFIXES]
    assert modules and (PACKAGE / "py.typed").exists()
    for module in modules:
        assert module.with_name(module.name.split(".")[0] + ".pyi").exists()


def test_c_files_ship_with_the_packages_version():
    library = Path(cf.get_library_dir())
    assert Path(cf.get_include(), "cfuzzy.h").exists()
    assert Path(cf.get_library()).is_file() and Path(cf.get_library()).parent == library
    for name in ("pkgconfig/cfuzzy.pc", "cmake/cfuzzy/cfuzzyConfigVersion.cmake"):
        assert cf.__version__ in (library / name).read_text()


def test_import_needs_only_numpy(tmp_path):
    code = """if True:
        import sys, numpy
        before = set(sys.modules)
        import cfuzzy
        new = [sys.modules[name] for name in set(sys.modules) - before]
        packages = {module.__name__.split(".")[0] for module in new if hasattr(module, "__file__")}
        packages -= {"_missing_stdlib_info"}  # CPython 3.15 loads it, but does not list it.
        print(*packages - sys.stdlib_module_names - {"numpy"})
    """
    assert python(code, tmp_path).stdout.split() == ["cfuzzy"]


def test_unbuilt_checkout_says_how_to_build(tmp_path):
    compiled = shutil.ignore_patterns("*.so", "*.pyd", "lib", "__pycache__")
    shutil.copytree(PACKAGE, tmp_path / "cfuzzy", ignore=compiled)
    last_line = python("import cfuzzy", tmp_path).stderr.splitlines()[-1]
    assert last_line.startswith("ImportError") and "pip install" in last_line


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_import_leaves_the_gil_off(tmp_path):
    code = "import sys, cfuzzy; print(sys._is_gil_enabled())"
    assert python(code, tmp_path).stdout.strip() == "False"
