"""The limits of both searches, and the tuned constants of the deep one.

"Tuned" means set on the benchmark's suites, with other splits than the reported ones.
A study named here is a variant of ``python -m drnlib.experiments ideas``.
"""

from typing import Any, NamedTuple

import numpy as np

# Limits. The kernel allocates nothing while it runs, so its arrays have these sizes.
MAX_CLASSES = 200
MAX_SIZE = 1000  # conditions
MAX_NODES = 640
MAX_INPUTS = 136  # items in a body, or rules for one head
MAX_ROWS = 100_000  # a longer table is sampled, so that time stops growing

# The searches can negate, so they need no complements.
# More thresholds fit more noise, and time grows with their number.
LITERALS: dict[str, Any] = {
    "max_thresholds": 16,
    "missing": True,
    "complements": False,
    "refine": True,
}
# Encoding a numeric column takes about a millisecond, and may use half of `max_time`.
COLUMNS_PER_SECOND, LEAST_COLUMNS = 500, 1000


class Moves(NamedTuple):
    """How often each move is tried; the rest are swaps. See the study "search"."""

    grow: float = 0.15
    split: float = 0.3
    factor: float = 0.5  # of the visits to a node
    replace: float = 1.0  # 0: a swap drops or adds an input, never both
    share: float = 1.0  # 0: no node gets a second user


# Within a move. All are tuned.
DROP = 0.75  # of the swaps drop an input first
DISCOUNT = 0.6  # the size that a move takes off for a node, which may print as a body
MAX_GROWN = 8  # inputs of a new rule; later moves can add more
JITTER = 0.3  # the most that chance takes off a condition's merit, for varied rules
BALANCE = 0.35  # keeps many good rows from drowning the bad ones that a rule is for
# Of T ln(inputs), on each input. Else the sheer number of them fills nodes with junk.
SURCHARGE = 0.5

# The runs. All are tuned.
N_ROUNDS = 6
# The first round does not know how noisy the labels are, and tries all of these.
FIRST_PENALTIES = (2, 2, 1, 1, 0.5, 0.5, 0.25, 0.25)
PENALTY_RANGE = 0.5, 1  # of later runs, as shares of the penalty that suits the errors
PENALTY_LIMITS = 0.05, 3  # below, nothing holds size back; above, no rule gets started
TEMPERATURES = np.array([1.4, 0.2])  # the first and the last of a run, in penalties
STEPS_PER_SQUARED_SIZE = 15
SIZE_RANGE = 12, 40  # the sizes that a run's steps are counted for
STEP_WORDS, STEP_POWER = 2000, 0.6  # a table of more words than this gets fewer steps
# The search ends early once this many runs from nothing (times the effort, if that is
# above 1) come within one condition, and this share of the errors' bits, of the best.
AGREEING_RUNS, AGREEING_SHARE = 4, 0.03
# A broad rule, once patched with exceptions, is hard to trade for exact ones. So half
# of the fresh runs begin cost-sensitive, which finds all eight lines of tic-tac-toe.
FALSE_POSITIVE_COST, COST_SENSITIVE_SHARE = 16, 1 / 8

# Continuation, for large theories: see the study "ladder".
LARGE, VERY_LARGE = 50, 120  # conditions
CONTINUATION = np.append(np.geomspace(6, 0.55, 9), 0.55)  # times the suitable penalty
CONTINUATION_TEMPERATURES = np.array([0.45, 0.12])

# Description length. Many orders and forms give the same theory, so a condition costs
# less than naming a literal. On a handful of rows the full price would never be worth
# any rule, and on many thousands it lets in conditions that only fit the noise.
CONDITION_PRICE = 0.7
PRICE_BY_ROWS = (0, 100, 2000, 25_000), (0, 1, 1, 1.9)
# With classes weighted this unevenly, weighted errors are no measure of evidence: one
# heavy row would pay for a rule of its own.
SKEW = 1.5
# What any rules at all must save beyond their own price, in conditions. The search
# tries so many that some fit labels from a coin.
PRICE_OF_RULES = 0.5

# The consensus of the shortest descriptions. All are tuned.
NEAR_BITS = 20  # circuits this close to the shortest are about as likely
MAX_NEAR = 200
N_MIXED_ROWS, MIXED_SHARE = 4000, 0.3  # made-up rows, and the part from a second row
TRUST_BITS = 16  # this many bits more divide a circuit's say by e
CLEAN = 0.01  # with fewer errors than this share, a table counts as free of noise
TRUST_PER_REPEAT = 0.5  # there, using a literal again is less likely to be a fluke
BITS_PER_ROW = 8  # of the theory, which one row's agreement is worth

# Parity. Elimination takes time with the cube of the literals.
PARITY_LITERALS, PARITY_TERMS = 2500, 64
PARITY_WORK, PARITY_TRIES = 200_000, 40  # tries times squared literals; the most tries
PARITY_HINT = 0.3  # with a literal this correlated with the class, one try will do
SPARE_ROWS = 10  # a wrong equation passes this many more rows once in 1,024 times

# Counts. The first two keep their search to a small share of a scorecard's fit.
COUNT_ROWS, COUNT_LITERALS = 3000, 48
COUNT_CONTEXT = 4  # conditions; each doubles the cells that the rows are spread over
COUNT_LEAD = 0.85  # a count must cut the description length to this share

# Packing.
WEIGHT_STEPS_PER_DOUBLING = 4  # weights within about a fifth of each other share a mean
SORTING_ROWS = 2000  # a table this short is not worth sorting; a longer one is sampled

# The plain search, tuned on the artificial suite: see the study "plain".
PLAIN_RUNS, PLAIN_STEPS, PLAIN_PENALTY = 4, 1000, 0.35
PLAIN_TEMPERATURES = 1.0, 0.15  # the first and the last of a run, in penalties

# The path has every size up to this one. Simplifying a large theory takes long, so
# from there on each size is this many times the last.
EVERY_SIZE, PATH_GROWTH = 40, 1.1
