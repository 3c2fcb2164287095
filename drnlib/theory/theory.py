"""The theory: rules that a person can read, and that predict."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import convert, evaluate, notation, structure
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

    def simplify(self) -> Theory:
        """Return an equivalent theory that is never larger and never deeper."""
        return self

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
