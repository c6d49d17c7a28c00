"""Compile each kernel unit once per instruction set and precision, and link it to its binding."""

import os
import platform
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

CORE = Path("cfuzzy/_core")
GENERATED = Path("build/cython")
HEADERS = [str(path) for path in sorted(Path("cfuzzy").rglob("*.h"))]

# Each unit is a folder of CORE that holds kernels.pyx and binding.pyx. Values are bits per real.
PRECISIONS = {"cluster": (32, 64), "relations": (32, 64), "sets": (64,), "inference": (64,)}
UNITS = [unit for unit in PRECISIONS if (CORE / unit / "kernels.pyx").exists()]

# Keep in step with the variants that dispatch.h declares.
PORTABLE_VARIANTS = {"baseline": [], "scalar": ["-DCF_ONE_LANE"]}
X86_VARIANTS = {
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mavx2", "-mfma"],
    "avx2": ["-mavx2", "-mfma"],
}
COMMON_FLAGS = ["-g0", "-fvisibility=hidden", "-Wno-unused"]
KERNEL_FLAGS = ["-O3", "-ffp-contract=fast", "-fno-math-errno", "-fno-wrapv"]

STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")
MACROS = [("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else []
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
    "freethreading_compatible": True,
}


def extension(path: Path) -> Extension:
    return Extension(
        ".".join(path.with_suffix("").parts),
        [path.as_posix()],
        include_dirs=[str(CORE), str(path.parent)],
        define_macros=MACROS,
        depends=HEADERS,
        py_limited_api=STABLE_ABI,
    )


def translate(modules: list[Extension]) -> list[Extension]:
    return cythonize(modules, build_dir=str(GENERATED), compiler_directives=DIRECTIVES)


def targets_x86() -> bool:
    target = os.environ.get("ARCHFLAGS") or platform.machine()
    return "x86_64" in target


class BuildKernels(build_ext):
    """Build the kernels' objects, then the extensions that link them."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def build_extensions(self) -> None:
        self.gnu = self.compiler.compiler_type != "msvc"
        variants = PORTABLE_VARIANTS | (X86_VARIANTS if self.gnu and targets_x86() else {})
        kernels = translate([extension(CORE / unit / "kernels.pyx") for unit in UNITS])
        with ThreadPoolExecutor(self.parallel) as pool:
            jobs = {
                unit: [
                    pool.submit(self.compile_variant, module, unit, variant, bits, flags)
                    for variant, flags in variants.items()
                    for bits in PRECISIONS[unit]
                ]
                for unit, module in zip(UNITS, kernels, strict=True)
            }
        self.kernel_objects = {unit: [job.result() for job in jobs[unit]] for unit in UNITS}
        for module, translated in zip(self.extensions, translate(self.extensions), strict=True):
            module.sources = translated.sources
            module.extra_objects = self.kernel_objects.get(module.name.split(".")[2], [])
            module.depends = HEADERS + module.extra_objects
            module.extra_compile_args = [*COMMON_FLAGS, "-O1"] if self.gnu else []
            module.libraries = ["m"] if self.gnu else []
        super().build_extensions()

    def compile_variant(
        self, module: Extension, unit: str, variant: str, bits: int, flags: list[str]
    ) -> str:
        """Compile one variant through a source file of its own, so that no two share an object."""
        name = f"{unit}_{variant}_{bits}"
        source = GENERATED / f"{name}.c"
        source.write_text(
            f"#define CF_REAL_BITS {bits}\n"
            f"#define cf_fill_kernels cf_fill_{name}\n"
            f"#define __pyx_module_is_main_{module.name.replace('.', '__')} cf_unused_{name}\n"
            f'#include "{Path(module.sources[0]).relative_to(GENERATED).as_posix()}"\n'
        )
        (target,) = self.compiler.object_filenames([str(source)], output_dir=self.build_temp)
        if self.force or newer_group([*module.sources, *HEADERS, "setup.py"], target):
            self.compiler.compile(
                [str(source)],
                output_dir=self.build_temp,
                macros=MACROS,
                include_dirs=module.include_dirs,
                extra_postargs=COMMON_FLAGS + KERNEL_FLAGS + flags if self.gnu else flags,
            )
        return target


if __name__ == "__main__":
    bindings = [CORE / "runtime.pyx", *(CORE / unit / "binding.pyx" for unit in UNITS)]
    setup(
        ext_modules=[extension(path) for path in bindings],
        cmdclass={"build_ext": BuildKernels},
        options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
    )
