"""The public name of `drnlib.data.datasets`."""

import sys

from drnlib.data import datasets
from drnlib.data.datasets import *  # noqa: F403

sys.modules[__name__] = datasets
