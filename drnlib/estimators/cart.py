"""scikit-learn's decision tree, as a learner of theories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.tree import DecisionTreeClassifier

from drnlib.estimators.base import TheoryClassifier, encode, group_shares
from drnlib.estimators.weights import at_least_rows, given_weights
from drnlib.theory import Theory
from drnlib.theory.columns import Table
from drnlib.theory.evaluate import condition_matrix
from drnlib.theory.rules import Class, Concept, Condition, Item, Rule, Value

# What a subtree says of one class: always, never, where a concept holds, or None
# if all of its rows have gone to earlier classes, so that any answer will do.
Answer = bool | Concept | None


@dataclass(eq=False, repr=False, kw_only=True)
class Cart(TheoryClassifier):
    """CART: scikit-learn's decision tree, grown on the literals of a table.

    It takes the same tables as the other learners, and any number of classes.

    Parameters
    ----------
    max_depth, min_samples_leaf, max_leaf_nodes, ccp_alpha, random_state
        As for `sklearn.tree.DecisionTreeClassifier`. By default the tree grows until
        its leaves are pure.

    Attributes
    ----------
    theory_ : Theory
        The tree as rules, with a concept for a subtree. Equal subtrees share one.
    n_splits_ : int
        The usual size of a tree: one condition for each split.
        ``theory_.n_conditions`` counts the printed items instead. A split with a
        subtree on both sides prints twice, once negated, and each use of a concept
        is an item too. With two classes that comes to about one and a half for each
        split, and with many classes to more.
    estimator_ : sklearn.tree.DecisionTreeClassifier
        The tree. Its features are the literals.
    literals_ : Literals
        The encoder of the table.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X = datasets.truth_table("abc")
    >>> cart = Cart(random_state=0).fit(X, X.a & X.b)
    >>> print(cart.theory_)
    class = true :- a, b.
    class = false.
    >>> cart.n_splits_
    2
    """

    max_depth: int | None = None
    min_samples_leaf: int | float = 1
    max_leaf_nodes: int | None = None
    ccp_alpha: float = 0.0
    random_state: Any = None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow a tree, and return the learner.

        Parameters
        ----------
        X : DataFrame or array
            The table.
        y : array
            A label for each row.
        sample_weight : array, optional
            How many rows each row counts as, in the splits and in the probabilities.
            Rows of weight 0 are left out. Weights with a mean below 1 are scaled up.
        """
        X, codes = self._training_data(X, y)
        weights = at_least_rows(given_weights(sample_weight, len(codes)))
        used = weights > 0
        self.literals_, B = encode(X if used.all() else X[used])
        if not used.all():  # the tree must still hear of every class
            B = self.literals_.transform(X)
        self.estimator_ = DecisionTreeClassifier(**self.get_params())
        tree = self.estimator_.fit(B, codes, weights).tree_
        self.n_splits_ = int(tree.node_count - tree.n_leaves)
        rules = tree_rules(tree, self.literals_.conditions_, self._labels)
        leaves, given = self.estimator_.apply(B), tree.value[:, 0].argmax(axis=1)
        theory = Theory(rules, self.literals_.orders_, domains=self.literals_.domains_)
        shares = group_shares(leaves, given, len(self.classes_), codes, weights)
        self._keep(theory.simplify(), shares)
        self._warn_of_leaks(X, codes)
        return self

    def _group(self, table: Table) -> NDArray[np.intp]:
        """Return each row's leaf, since one rule stands for all leaves of a class."""
        super()._group(table)  # which warns of values that training never had
        literals, tested = self.literals_, self.estimator_.tree_.feature
        tested = np.unique(tested[tested >= 0])
        conditions = [literals.conditions_[j] for j in tested]
        B = np.zeros((table.n_rows, len(literals.conditions_)), dtype=bool)
        B[:, tested] = condition_matrix(
            conditions, table, literals.orders_, literals.domains_
        )
        return self.estimator_.apply(B)


def tree_rules(
    tree: Any, conditions: Sequence[Condition], labels: Sequence[Value]
) -> list[Rule]:
    """Write a tree as one class rule after another, from the rarest class up."""
    predicted = tree.value[:, 0].argmax(axis=1).tolist()
    left, right = tree.children_left.tolist(), tree.children_right.tolist()
    tested = tree.feature.tolist()
    *described, default = tree.value[0, 0].argsort(kind="stable").tolist()
    concepts: dict[tuple[Condition, Answer, Answer], Concept] = {}
    rules: list[Rule] = []

    def split(condition: Condition, yes: Answer, no: Answer) -> Answer:
        if yes is None or no is None or yes == no:
            return no if yes is None else yes
        if condition.negated:
            condition, yes, no = ~condition, no, yes
        if (condition, yes, no) not in concepts:
            head = concepts[condition, yes, no] = Concept(f"c{len(concepts) + 1}")
            rules.extend(Rule(head, body) for body in bodies(condition, yes, no))
        return concepts[condition, yes, no]

    for turn, k in enumerate(described):
        at_leaf: dict[int, Answer] = {k: True, **dict.fromkeys(described[:turn])}
        answers: dict[int, Answer] = {}
        for node in reversed(range(tree.node_count)):  # children before their parent
            if left[node] < 0:
                answers[node] = at_leaf.get(predicted[node], False)
            else:
                yes, no = answers[right[node]], answers[left[node]]
                answers[node] = split(conditions[tested[node]], yes, no)
        if answers[0] is True:
            default = k
            break
        if isinstance(answers[0], Concept):
            rules.append(Rule(Class(labels[k]), (answers[0],)))
    return [*rules, Rule(Class(labels[default]))]


def bodies(condition: Condition, yes: Answer, no: Answer) -> list[tuple[Item, ...]]:
    """Spell out "if `condition` then `yes` else `no`" as the bodies of rules."""
    found: list[tuple[Item, ...]] = []
    for test, answer, other in ((condition, yes, no), (~condition, no, yes)):
        if answer is True:
            found.append((test,))
        elif isinstance(answer, Concept):
            found.append((answer,) if other is True else (test, answer))
    return found
