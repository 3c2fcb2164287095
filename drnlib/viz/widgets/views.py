"""What the widgets show: functions from settings to plain lists and dicts.

They need only NumPy, so a kernel and a browser run the same code.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from drnlib.data import generators
from drnlib.data.encoding import Encoder
from drnlib.network import RuleNetwork
from drnlib.theory import Theory
from drnlib.theory.export.json import from_json, to_json
from drnlib.viz.widgets import tasks
from drnlib.viz.widgets.controls import INPUTS, layer_sizes

Result = dict[str, Any]


def describe_theory(theory: Theory) -> Result:
    return {
        "text": str(theory),
        "rules": len(theory.rules),
        "conditions": theory.n_conditions,
        "depth": theory.depth,
    }


def card(theory: Theory) -> str | None:
    """Return the HTML of a theory's card, if it has points."""
    return theory._repr_html_() if theory.record.scores else None


def exports(theory: Theory) -> Result:
    """Return the downloads beside the text."""
    written = {"given": sorted(theory.given), "json": to_json(theory.record)}
    try:
        return written | {"sql": theory.to_sql("data") + ";\n"}
    except ValueError as error:
        return written | {"noSql": str(error)}


def read_theory(text: str) -> Theory:
    """Read rules, or the JSON that also holds what a theory knows of its columns."""
    return Theory._of(from_json(text)) if text.startswith("{") else Theory.parse(text)


def accuracies(task: tasks.Task, right: np.ndarray) -> Result:
    """Return the accuracy on both parts, and Wilson's 95% interval for the test's."""
    test, k = float(right[task.test].mean()), 1.96**2 / len(task.test)
    reach = math.sqrt(k * test * (1 - test) + k**2 / 4)
    return {
        "training": float(right[task.training].mean()),
        "test": test,
        "interval": [(test + k / 2 + side) / (1 + k) for side in (-reach, reach)],
    }


def describe_network(network: RuleNetwork, literals: Encoder) -> Result:
    return {
        "literals": literals.get_feature_names_out().tolist(),
        "kinds": list(network.kinds),
        "weights": bits(network.weights),
    }


def bits(matrices: Sequence[np.ndarray]) -> list[Any]:
    return [matrix.astype(int).tolist() for matrix in matrices]


@cache
def parity_theories(inputs: int) -> tuple[Theory, Theory]:
    """Return even parity flat and deep, as in the paper's Figure 1."""
    X, y = generators.parity(inputs)
    flat = [
        f"parity :- {', '.join(x if X[x][row] else f'not {x}' for x in X)}."
        for row in np.flatnonzero(y)[::-1]
    ]
    deep, odd, even = [], f"x{inputs}", f"not x{inputs}"
    for i in range(inputs - 1, 0, -1):
        head = "parity" + ("".join(map(str, range(i, inputs + 1))) if i > 1 else "")
        deep += [f"{head} :- x{i}, {odd}.", f"{head} :- not x{i}, {even}."]
        odd, even = f"not {head}", head
    return Theory.parse("\n".join(flat)), Theory.parse("\n".join(deep))


def parity(inputs: int) -> Result:
    offered = [n for n, _ in INPUTS.options]
    return {
        "theories": [describe_theory(theory) for theory in parity_theories(inputs)],
        "sizes": [
            [[n, len(parity_theories(n)[i].rules)] for n in offered] for i in (0, 1)
        ],
    }


def wiring(inputs: Sequence[str], weights: Sequence[Any], first_layer: str) -> Result:
    """Run a small network on every row of its truth table."""
    X = generators.truth_table(inputs)
    literals = Encoder().fit(X)
    network, B = RuleNetwork(weights, first_layer), literals.transform(X)
    values = network.node_values(B)
    picture = describe_network(network, literals)
    ends = np.cumsum(network.sizes[1:-1], dtype=int)
    hidden = [
        [f"h{k + 1}" for k in range(end - size, end)]
        for end, size in zip(ends, network.sizes[1:-1], strict=True)
    ]
    picture["names"] = [picture["literals"], *hidden, ["out"]]
    return {
        "network": picture,
        "activations": bits(network.activations(B)),
        "values": bits(values),
        "rules": list(node_rules(network, picture["names"])),
        "theory": describe_theory(Theory.from_network(network, literals).simplify()),
    }


def node_rules(network: RuleNetwork, names: list[list[str]]) -> Iterator[str]:
    """Read the weights aloud: an AND is one rule, and an OR is one for each input."""
    for i, (W, kind) in enumerate(zip(network.weights, network.kinds, strict=True)):
        for head, column in zip(names[i + 1], W.T, strict=True):
            body = [names[i][j] for j in np.flatnonzero(column)]
            if not body:
                yield f"% {head} has no input: always {str(kind == 'and').lower()}"
            elif kind == "and":
                yield f"{head} :- {', '.join(body)}."
            else:
                yield from (f"{head} :- {source}." for source in body)


def initialisation(hidden_layer_sizes: str, **settings: Any) -> Result:
    """Draw a network for ten Boolean attributes, and see how often its nodes hold."""
    X = generators.truth_table(tasks.LETTERS)
    literals = Encoder().fit(X)
    network = RuleNetwork.random(literals, layer_sizes(hidden_layer_sizes), **settings)
    shares = [V.mean(axis=0) for V in network.node_values(literals.transform(X))]
    hidden, output = np.concatenate(shares[1:-1]), shares[-1][0]
    verdict = {0: "is always false", 1: "is always true"}.get(
        output, f"is true on {output:.1%} of the 1,024 rows"
    )
    return {
        "network": describe_network(network, literals),
        "shares": [layer.tolist() for layer in shares],
        "text": f"The output {verdict}. Constant hidden nodes: "
        f"{np.isin(hidden, (0, 1)).sum()} of {len(hidden)}.",
    }
