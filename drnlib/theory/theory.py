"""The theory: rules that a person can read, and that predict."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import (
    convert,
    display,
    evaluate,
    notation,
    report,
    sql,
    storage,
    structure,
)
from drnlib.theory.logic.dnf import to_dnf
from drnlib.theory.logic.simplify import simplify
from drnlib.theory.parser import Parser
from drnlib.theory.rules import (
    Class,
    Concept,
    Condition,
    Head,
    Item,
    Rule,
    Value,
    typed,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from drnlib.network import RuleNetwork


class Theory:
    """Rules that define concepts and, with them, give each row a class.

    The first class rule that holds gives the class, and the one with no body is
    the default. With no class rules, the last head is a Boolean output. A theory
    never changes: its methods return new ones.

    Parameters
    ----------
    rules : iterable of Rule
        The rules, in order. Most theories come from :meth:`parse`, or from an
        estimator's ``theory_``.
    orders : mapping, optional
        The values of each ordered column, from lowest to highest.

    Attributes
    ----------
    rules : tuple of Rule
        Each has a ``head`` and a ``body``, which is a tuple of items.
    orders : mapping
        The orders that the rules' comparisons need.

    Examples
    --------
    >>> theory = Theory.parse('''
    ...     young :- age <= 25.
    ...     class = bad :- young, housing = rent.
    ...     class = good.''')
    >>> theory.predict({"age": [22, 40], "housing": ["rent", "rent"]})
    array(['bad', 'good'], dtype=object)
    >>> theory.n_conditions, theory.depth
    (3, 1)
    """

    rules: tuple[Rule, ...]
    orders: Mapping[str, tuple[Value, ...]]
    _concepts: dict[str, list[tuple[Item, ...]]]

    def __init__(
        self, rules: Iterable[Rule], orders: Mapping[str, Any] | None = None
    ) -> None:
        rules = tuple(rules)
        structure.check_rules(rules)
        vars(self).update(
            rules=rules,
            _concepts=structure.sort_concepts(rules),
            orders=MappingProxyType(structure.needed_orders(rules, orders or {})),
        )

    @classmethod
    def parse(cls, text: str) -> Theory:
        """Read a theory from text, as ``print`` writes it.

        Raises
        ------
        ParseError
            A ``ValueError`` that gives the line and column of the fault.

        Examples
        --------
        >>> Theory.parse("same :- a, b.  same :- not a, not b.")
        same :- a, b.
        same :- not a, not b.
        """
        parser = Parser(text)
        rules = parser.rules()
        try:
            theory = cls(rules, parser.orders)
        except structure.RuleError as error:
            places = zip(rules, parser.starts, strict=True)
            parser.fail(str(error), next((i for r, i in places if r is error.rule), 0))
        after = [i for i in theory._deciding if not rules[i].body][:1]
        if theory._output is None and after != theory._deciding[-1:]:
            message = "The class rules after this default are never reached."
            warnings.warn(
                parser.locate(message, parser.starts[after[0]])[0], stacklevel=2
            )
        return theory

    @classmethod
    def from_network(
        cls, network: RuleNetwork, literals: Any, classes: Sequence[Any] | None = None
    ) -> Theory:
        """Write a network as rules, without the nodes that do not matter.

        Nodes are left out if they do not lead to the output, are constant, or only
        pass one input on. :meth:`simplify` goes further.

        Parameters
        ----------
        network : RuleNetwork
        literals : Literals
            The fitted encoder whose literals are the network's inputs.
        classes : pair of labels, optional
            The classes for a false and for a true output. Without them, the theory
            has a Boolean head, ``output``.

        Examples
        --------
        >>> from drnlib import Literals, RuleNetwork, datasets
        >>> literals = Literals().fit(datasets.truth_table("ab"))
        >>> network = RuleNetwork([[[1, 0], [0, 1], [0, 1], [1, 0]], [[1], [1]]])
        >>> Theory.from_network(network, literals)
        output :- not a, b.
        output :- a, not b.
        """
        if not hasattr(literals, "conditions_"):
            raise ValueError("literals must be a fitted Literals: Literals().fit(X).")
        rules = convert.network_rules(network, literals.conditions_, classes)
        return cls(rules, literals.orders_)

    @cached_property
    def n_conditions(self) -> int:
        """The number of items in all bodies: comparisons and concepts."""
        return sum(len(rule.body) for rule in self.rules)

    @cached_property
    def depth(self) -> int:
        """The number of ANDs and ORs on the longest way from a column to a head.

        A body of several items adds one, and so does a head with several rules, not
        counting the default. Negation is free. A flat rule set has depth 2.
        """
        depths = structure.concept_depths(self._concepts)
        classes: dict[Head, list[tuple[Item, ...]]] = {}
        for rule in self.rules:
            if isinstance(rule.head, Class) and rule.body:
                classes.setdefault(rule.head, []).append(rule.body)
        tops = [structure.head_depth(bodies, depths) for bodies in classes.values()]
        return max([0, *depths.values(), *tops])

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row, or the truth of a Boolean output.

        Parameters
        ----------
        X : DataFrame, dict of columns, or array
            Columns are picked by name, and others are ignored. An array's columns
            are named ``x0``, ``x1``, ...
        """
        deciding = self.deciding_rule(X)
        if self._output is not None:
            return deciding >= 0
        labels = [self.rules[index].head.label for index in self._deciding]  # type: ignore[union-attr]
        alike = len(set(map(type, labels))) == 1 and not isinstance(labels[0], str)
        values = np.array(labels, dtype=None if alike else object)
        if values.tolist() != labels:
            values = np.array(labels, dtype=object)
        by_rule = np.zeros(len(self.rules), dtype=values.dtype)
        by_rule[self._deciding] = values
        return by_rule[deciding]

    def deciding_rule(self, X: Any) -> NDArray[np.intp]:
        """Return, for each row, the index in ``rules`` of the rule that gave its class.

        For a Boolean output it is the first of its rules that holds, or -1 for none.
        """
        return np.concatenate([b.deciding_rule() for b in evaluate.blocks(self, X)])

    def explain(self, row: Any) -> str:
        """Say why a row gets its class, down to the row's own values.

        A rule that fires is followed by all of its items, and one that fails by the
        first item that is false.

        Parameters
        ----------
        row : Series, dict, or 1-D array
            One row, such as ``X.iloc[0]``.

        Examples
        --------
        >>> theory = Theory.parse("class = bad :- age <= 25. class = good.")
        >>> theory.explain({"age": 40})
        class = good, by default
          fails: class = bad :- age <= 25.
            age is 40
        """
        return report.explain(self, row)

    def coverage(self, X: Any, y: Any) -> pd.DataFrame:
        """Measure each rule on labelled rows.

        Returns
        -------
        DataFrame
            A row for each of ``rules``. ``covered`` counts the rows on which its
            body holds, without those that an earlier rule gave another class; the
            default covers the rows that are left.
            ``precision`` is the share of these that have its class, and ``recall``
            the share of its class that they are; a concept's rules have neither.
            ``decided`` counts the rows on which it is the first class rule to hold.

        Examples
        --------
        >>> theory = Theory.parse("class = bad :- age <= 25. class = good.")
        >>> theory.coverage({"age": [20, 22, 40]}, ["bad", "good", "good"])
                                rule  covered  precision  recall  decided
        0  class = bad :- age <= 25.        2        0.5     1.0        2
        1              class = good.        1        1.0     0.5        1
        """
        return report.coverage(self, X, y)

    def concept_values(self, X: Any) -> pd.DataFrame:
        """Return a DataFrame with a Boolean column for each concept.

        Examples
        --------
        >>> theory = Theory.parse("young :- age <= 25. class = a :- young. class = b.")
        >>> theory.concept_values({"age": [22, 40]})
           young
        0   True
        1  False
        """
        return report.concept_values(self, X)

    def simplify(self) -> Theory:
        """Return an equivalent theory that is never larger and never deeper.

        It gives the same class on every row, also with missing and unseen values.
        It is small, but need not be the smallest. A concept that you named keeps
        its meaning, if it is kept; ``c1``, ``c2``, ... are defined and numbered anew.

        Examples
        --------
        >>> Theory.parse('''
        ...     c1 :- a <= 5, a <= 10.
        ...     class = yes :- c1, b.
        ...     class = yes :- a <= 3, b, c.
        ...     class = no.''').simplify()
        class = yes :- a <= 5, b.
        class = no.
        """
        return simplify(self)

    def to_dnf(self) -> Theory:
        """Return an equivalent flat theory, whose bodies hold no concepts.

        No rule contains another, but the result need not be the smallest flat theory.

        Raises
        ------
        ValueError
            If multiplying out takes more than 50,000 rules.

        Examples
        --------
        >>> Theory.parse("c :- a, b.  y :- not c, d.").to_dnf()
        y :- not a, d.
        y :- not b, d.
        """
        return to_dnf(self)

    def rename(self, names: Mapping[str, str]) -> Theory:
        """Return the theory with new names for some of its concepts.

        Examples
        --------
        >>> Theory.parse("c1 :- price <= 9.  buy :- c1, safe.").rename({"c1": "cheap"})
        cheap :- price <= 9.
        buy :- cheap, safe.
        """
        return type(self)(
            structure.rename(self.rules, self._concepts, names), self.orders
        )

    def draw(self) -> Figure:
        """Draw the rules as a circuit, and return the matplotlib figure.

        Examples
        --------
        >>> figure = Theory.parse("same :- a, b.  same :- not a, not b.").draw()
        """
        from drnlib.viz.theory import draw_theory

        return draw_theory(self)

    def to_sql(self, table: str | None = None) -> str:
        """Return SQL that gives the same classes.

        Parameters
        ----------
        table : str, optional
            Without it, the result is one expression whose value is the class. With
            it, the result is a ``SELECT`` of that table's columns, the concepts,
            and last the class, as ``prediction``.

        Examples
        --------
        >>> print(Theory.parse("class = bad :- age <= 25. class = good.").to_sql())
        CASE
          WHEN "age" <= 25 THEN 'bad'
          ELSE 'good'
        END
        """
        return sql.to_sql(self, table)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the theory to a JSON file. If that fails, an older file is intact.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Theory.parse("y :- a, b.").save(f"{folder}/theory.json")
        ...     Theory.load(f"{folder}/theory.json")
        y :- a, b.
        """
        storage.save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Theory:
        """Read a file that :meth:`save` wrote. No code in it is ever run.

        Raises
        ------
        ValueError
            If the file is damaged, or is from a newer version of the format.
        """
        return storage.load(cls, path)

    @cached_property
    def _output(self) -> Concept | None:
        """The Boolean output, if there are no class rules."""
        head = self.rules[-1].head
        boolean = not any(isinstance(rule.head, Class) for rule in self.rules)
        return head if boolean and isinstance(head, Concept) else None

    @cached_property
    def _deciding(self) -> list[int]:
        """The indices of the class rules, or of the Boolean output's rules."""
        heads = enumerate(rule.head for rule in self.rules)
        return [i for i, h in heads if isinstance(h, Class) or h == self._output]

    @cached_property
    def _conditions(self) -> list[Condition]:
        items = dict.fromkeys(item for rule in self.rules for item in rule.body)
        return [item for item in items if isinstance(item, Condition)]

    def __str__(self) -> str:
        return "\n".join(notation.lines(self))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return display.html(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Theory) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        orders = [(name, *map(typed, order)) for name, order in self.orders.items()]
        return self.rules, *orders

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules, dict(self.orders))

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("A Theory cannot be changed. Make a new one instead.")

    __delattr__ = __setattr__
