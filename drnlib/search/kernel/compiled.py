"""How the search is compiled, and the two machine operations that it rests on.

Left to itself, numba optimises each function together with all that it calls, and
makes machine code of it. That is done again at each level of the calls, and doubles the
wait. Here only the entry point gets that work. Should numba rename the private methods
that are overridden for this, it would just compile in its usual way.
"""

import gc
import os
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic, register_jitable

from drnlib.search import tuning

F = TypeVar("F", bound=Callable[..., Any])
MODULES = ("compiled", "state", "graph", "scoring", "moves", "annealing")
NOTICE = "drnlib is compiling its search, once. This takes about ten seconds."

OPTIONS: dict[str, Any] = {
    # Nothing is allocated, and counting references would cost more than a small move.
    "_nrt": False,
    "error_model": "numpy",
    "no_rewrites": True,
    "no_cfunc_wrapper": True,
}


class InnerCode(JITCodeLibrary):
    """The LLVM code of a function that only compiled code calls."""

    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            function.linkage = "available_externally"  # gets no machine code


class EntryCode(JITCodeLibrary):
    """The LLVM code of the entry point, with that of all inner functions."""

    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "available_externally":
                function.linkage = "internal"
        super()._optimize_final_module()


class InnerCompiler(Compiler):
    """Compiles a function into `InnerCode`."""

    def compile_extra(self, func: Any) -> Any:
        """Compile."""
        self.state.library = InnerCode(self.state.targetctx.codegen(), func.__name__)
        return super().compile_extra(func)


class EntryCompiler(Compiler):
    """Compiles a function into `EntryCode`. It runs only if the cache has none."""

    def compile_extra(self, func: Any) -> Any:
        """Say what the wait is for, unless the book is being built, and compile."""
        if not os.environ.get("DRNLIB_RECORD"):
            # Jupyter shows stderr in red; elsewhere stdout may be a program's data.
            stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
            print(NOTICE, file=stream, flush=True)
        self.state.library = EntryCode(self.state.targetctx.codegen(), func.__name__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # numba makes millions of objects, and looking for cycles is slow
        try:
            return super().compile_extra(func)
        finally:
            if was_collecting:
                gc.enable()


def compiled(function: F) -> F:
    """Let compiled code call this function."""
    return register_jitable(pipeline_class=InnerCompiler, **OPTIONS)(function)


def entry_point(function: F) -> F:
    """Let Python call this function as machine code, which is kept on the disk."""
    options: Any = OPTIONS | {"pipeline_class": EntryCompiler, "nogil": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder that it may write to
        return njit(**options)(function)


def source_digest() -> str:
    """Fingerprint the compiled modules and their constants; numba watches one file."""
    files = [Path(__file__).with_name(f"{name}.py") for name in MODULES]
    source = "".join(file.read_text("utf-8") for file in files)
    constants = {k: v for k, v in vars(tuning).items() if k.isupper() and k in source}
    return sha256(f"{source}{constants}".encode()).hexdigest()


def ctpop(context: Any, word: Any) -> Any:
    """Count a word's set bits. In a loop, LLVM does several words at once."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


popcount: Any = intrinsic(ctpop)


@compiled
def uniform(state: Any) -> float:
    """Draw from [0, 1) with the run's own generator, SplitMix64."""
    state.seed += np.uint64(0x9E3779B97F4A7C15)
    z = state.seed
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(11)) / 2.0**53


@compiled
def below(state: Any, n: int) -> int:
    """Draw a whole number from 0 to ``n - 1``."""
    return int(uniform(state) * n)
