"""The paper's learner, as a scikit-learn classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from drnlib._common.checks import Bits, as_count
from drnlib._common.notices import warn
from drnlib._common.progress import progress_bar
from drnlib._common.seeds import as_seed
from drnlib.estimators.base import TheoryClassifier, encode
from drnlib.estimators.layering import layered
from drnlib.estimators.literals import Literals
from drnlib.estimators.warm_start import (
    called,
    initial_theory,
    with_classes,
)
from drnlib.network import Batch, Protocol, RuleNetwork, Run, packed, train
from drnlib.network.running import Optimizer, check_settings
from drnlib.network.scoring import Objective, rows_right
from drnlib.search.classes import positive_classes
from drnlib.search.knowledge import check_orders, extended
from drnlib.theory import Theory


class Attempt(NamedTuple):
    """A trained network, and how it came about."""

    positive: int
    n_restarts: int
    seed: int
    literals: Literals
    network: RuleNetwork
    run: Run
    predicted: Bits

    @property
    def failed(self) -> bool:
        """Whether the network gives every training row the same class."""
        return bool(self.predicted.all() or not self.predicted.any())


@dataclass(eq=False, repr=False)
class RuleNetworkClassifier(TheoryClassifier):
    """The deep rule network of Beck and Fürnkranz (2021), for two classes.

    The defaults are the paper's DRNC(5). Its DRNC(3) is ``hidden_layer_sizes=(32, 8,
    2), avg_rule_length=3``, and its shallow RNC ``hidden_layer_sizes=(20,),
    avg_rule_length=5``.

    Parameters
    ----------
    hidden_layer_sizes : list of int
        The nodes in each hidden layer. ANDs and ORs take turns, up to the output.
    avg_rule_length : float
        The paper's `l`: the mean number of literals that a first-layer node starts
        with.
    init_probability : float
        The paper's `p`: the chance of each further weight in later layers.
    first_layer : {"and", "or"}
        The kind of the nodes that read the literals.
    n_epochs, batch_size : int
        The passes over the training rows, and the rows in a batch.
    max_flips : int, optional
        The most flips on one batch.
    max_restarts : int
        How often to start again from a new seed, if the trained network predicts a
        single class. A `ConvergenceWarning` says so.
    positive_class : "majority", "minority", "best" or a label
        The class that the output stands for. ``"best"`` trains a network for each,
        and keeps the one that does better on the training rows.
    protocol : "text", "published" or Protocol
        Follow the paper's text, or the run that gave its tables.
    init : "random", "ripper", "tree", Theory, str, RuleNetwork or function
        What training starts from. A theory, by RIPPER, by a tree of up to 64 leaves
        or by you (a `Theory` or its text), is laid out as a network that predicts
        the same. A theory and a `RuleNetwork` bring their own layer sizes. A function
        ``init(X, y, rng)`` gets the table, the labels and a
        `numpy.random.RandomState`, and returns a theory, or a network that reads
        ``Literals().fit(X)``.
    scorer : {"fast", "reference"}
        Both make the same flips. The reference scorer runs the network for each.
    objective : function of ``(y_true, y_pred)``, optional
        What to raise in place of accuracy. Both arrays are Boolean, and true for
        the positive class. It also picks the best weights.
    optimizer : function of ``(network, B, y, rng)``, optional
        Changes the network in place on each batch, in place of the climb. The last
        climb, on all rows, stays greedy.
    random_state : int or numpy.random.RandomState, optional
        An integer is the paper's seed.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    theory_ : Theory
        The network as rules, simplified.
    network_ : RuleNetwork
        The trained network.
    literals_ : Literals
        Turns a table into the network's input. Conditions of `init` that are not
        literals of the table come last.
    history_ : DataFrame
        A row for each batch: its `epoch`, the number of `flips`, and after them the
        `batch_accuracy` and the `training_accuracy`.
    run_ : Run
        The initial network, and every flip.
    positive_class_ : label
        The class that the output stands for.
    seed_, n_restarts_ : int
        The seed of the network that was kept, and the number of seeds before it.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.artificial(19)
    >>> paper = RuleNetworkClassifier(random_state=0).fit(X[::3], y[::3])
    >>> paper.score(X, y) > 0.9
    True
    >>> list(paper.history_)
    ['epoch', 'flips', 'batch_accuracy', 'training_accuracy']
    """

    hidden_layer_sizes: Sequence[int] = (32, 16, 8, 4, 2)
    avg_rule_length: float = 2
    init_probability: float = 0.05
    _: KW_ONLY
    first_layer: str = "and"
    n_epochs: int = 5
    batch_size: int = 50
    max_flips: int | None = None
    max_restarts: int = 3
    positive_class: Any = "majority"
    protocol: str | Protocol = "text"
    init: Any = "random"
    scorer: str = "fast"
    objective: Objective | None = None
    optimizer: Optimizer | None = None
    random_state: Any = None
    verbose: bool = False

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Train on the labels `y` of the table `X`, and return the learner."""
        as_count(self.max_restarts, "max_restarts", 0)
        check_settings(
            self.n_epochs,
            self.batch_size,
            self.max_flips,
            self.objective,
            self.optimizer,
        )
        seed, score = as_seed(self.random_state), self.objective or rows_right
        X, codes = self._training_data(X, y)
        literals, B = encode(X)
        attempts = [
            self._restarting(X, codes, literals, B, positive, seed)
            for positive in positive_classes(
                self._labels, np.bincount(codes), self.positive_class
            )
        ]
        kept = max(
            attempts,
            key=lambda a: (not a.failed, score(codes == a.positive, a.predicted)),
        )

        self.network_, self.literals_, self.run_ = kept.network, kept.literals, kept.run
        self.seed_, self.n_restarts_ = kept.seed, kept.n_restarts
        self.positive_class_ = self._labels[kept.positive]
        classes = (self._labels[1 - kept.positive], self.positive_class_)
        theory = Theory.from_network(kept.network, kept.literals, classes).simplify()
        self._keep_counted(theory, X, codes)
        self.history_ = history(kept.run)
        if kept.failed or kept.n_restarts:
            warn(restart_message(kept), ConvergenceWarning)
        return self

    def _restarting(
        self,
        X: pd.DataFrame,
        codes: np.ndarray,
        literals: Literals,
        B: Bits,
        positive: int,
        first_seed: int,
    ) -> Attempt:
        """Train from one seed after another, until a network predicts both classes."""
        for n, seed in enumerate(islice(seeds(first_seed), self.max_restarts + 1)):
            network, inputs = self._start(X, codes, literals, positive, seed)
            rows = B if inputs is literals else inputs.transform(X)
            run = self._train(network, rows, codes == positive, inputs, seed)
            predicted = packed.predict(network, packed.pack(rows), len(rows))
            attempt = Attempt(positive, n, seed, inputs, network, run, predicted)
            if not attempt.failed:
                break
        return attempt

    def _start(
        self,
        X: pd.DataFrame,
        codes: np.ndarray,
        literals: Literals,
        positive: int,
        seed: int,
    ) -> tuple[RuleNetwork, Literals]:
        """Return the network that training starts from, and the literals it reads."""
        init, y = self.init, self.classes_[codes]
        if isinstance(init, str) and init == "random":
            return RuleNetwork.random(
                literals,
                self.hidden_layer_sizes,
                self.avg_rule_length,
                self.init_probability,
                self.first_layer,
                seed,
            ), literals
        init = called(init, X, y, seed)
        if isinstance(init, RuleNetwork):
            if init.sizes[0] != len(literals.conditions_):
                raise ValueError(
                    f"The network given as init reads {init.sizes[0]} literals, but X "
                    f"has {len(literals.conditions_)}. Build it on Literals().fit(X)."
                )
            return init.copy(), literals
        label = self._labels[positive]
        start = initial_theory(init, X, y, seed, label)
        start = with_classes(start, X, y, self._labels)
        check_orders(literals, start.orders, "init")
        network, read = layered(start, literals.conditions_, label, self.first_layer)
        return network, extended(literals, read, start.orders)

    def _train(
        self, network: RuleNetwork, B: Bits, y: Bits, literals: Literals, seed: int
    ) -> Run:
        """Train the network in place."""
        n_batches = self.n_epochs * max(1, len(B) // self.batch_size)
        with progress_bar(self.verbose, total=n_batches, unit="batch") as bar:

            def show(batch: Batch) -> None:
                bar.set_postfix(accuracy=batch.training_accuracy, refresh=False)
                bar.update()

            return train(
                network,
                B,
                y,
                attributes=literals,
                n_epochs=self.n_epochs,
                batch_size=self.batch_size,
                max_flips=self.max_flips,
                protocol=self.protocol,
                scorer=self.scorer,
                objective=self.objective,
                optimizer=self.optimizer,
                seed=seed,
                on_batch=show if self.verbose else None,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def seeds(first: int) -> Iterator[int]:
    """Yield `first`, then seeds drawn from it, so that neighbours share no restart."""
    yield first
    rng = RandomState(first)
    while True:
        yield as_seed(rng)


def history(run: Run) -> pd.DataFrame:
    """Tabulate the batches of a run."""
    rows = [(epoch, len(flips), *scores) for epoch, flips, *scores in run.batches]
    return pd.DataFrame(rows, columns=Batch._fields).rename_axis("batch")


def restart_message(kept: Attempt) -> str:
    """Say that training started again, or that doing so did not help."""
    if not kept.failed:
        return (
            "The trained network predicted a single class, so training started again. "
            f"Restart {kept.n_restarts}, from seed {kept.seed}, predicts both."
        )
    return (
        "The trained network predicts a single class, with max_restarts="
        f"{kept.n_restarts}. Try more restarts, a larger batch_size, "
        "positive_class='best' or init='ripper'."
    )
