"""python setup.py build_ext -i && python -c "import chains; print(chains.strongest(5))" """

from Cython.Build import cythonize
from setuptools import Extension, setup

import cfuzzy

chains = Extension(
    "chains",
    ["chains.pyx"],
    include_dirs=[cfuzzy.get_include()],
    libraries=["cfuzzy"],
    library_dirs=[cfuzzy.get_library_dir()],
    runtime_library_dirs=[cfuzzy.get_library_dir()],
)
setup(ext_modules=cythonize([chains]))
