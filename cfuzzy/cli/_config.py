"""cfuzzy config"""

import shlex
import subprocess
import sys
from argparse import Namespace

import cfuzzy as cf


def run(options: Namespace) -> None:
    include, folder = cf.get_include(), cf.get_library_dir()
    if sys.platform == "win32":
        cflags = subprocess.list2cmdline([f"/I{include}"])
        libs = subprocess.list2cmdline(["/link", f"/LIBPATH:{folder}", "cfuzzy.lib"])
    else:
        cflags = shlex.join([f"-I{include}"])
        libs = shlex.join([f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcfuzzy"])
    if options.cflags or options.libs:
        print(*[cflags] * options.cflags, *[libs] * options.libs)
    else:
        cf.show_config()
        print(f"cflags: {cflags}\nlibs: {libs}")
