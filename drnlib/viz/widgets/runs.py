"""The views of training: a run, step by step, for the front end to replay."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from drnlib.network import Flip, RuleNetwork, Run, train
from drnlib.network.history import flips_between
from drnlib.network.packed import Packed, activations, pack, unpack
from drnlib.theory import Theory
from drnlib.viz.idle import VARIES, busy_nodes
from drnlib.viz.widgets import tasks
from drnlib.viz.widgets.controls import Pick, layer_sizes
from drnlib.viz.widgets.views import Result, describe_network, describe_theory

RACERS: tuple[dict[str, Any], ...] = (
    {"hidden_layer_sizes": (32, 16, 8, 4, 2), "avg_rule_length": 2},
    {"hidden_layer_sizes": (20,), "avg_rule_length": 5},
)

FAILED = (
    "Training has failed: the network gives every row the same class. "
    "Try another seed, or other values of l and p."
)

CODE = """\
from sklearn.model_selection import train_test_split

from drnlib import {imports}

{source}
model = RuleNetworkClassifier(
{arguments}).fit(X_train, y_train)
print(model.theory_)
print(model.score(X_test, y_test))"""


def fit(
    task: tasks.Task,
    hidden_layer_sizes: tuple[int, ...],
    avg_rule_length: float,
    random_state: int,
    init_probability: float = 0.05,
    first_layer: str = "and",
    **schedule: Any,
) -> Run:
    """Train as RuleNetworkClassifier does, but with no restarts: failures show."""
    network = RuleNetwork.random(
        task.literals,
        hidden_layer_sizes,
        avg_rule_length,
        init_probability,
        first_layer,
        random_state,
    )
    B, y = task.B[task.training], task.y[task.training]
    return train(network, B, y, attributes=task.literals, seed=random_state, **schedule)


def measure(network: RuleNetwork, task: tasks.Task, B: Packed) -> Result:
    """Return the accuracies, and for each layer a string that marks idle nodes."""
    nodes = unpack(np.concatenate(activations(network, B)), len(task.y))
    right = (nodes[:, -1] ^ (network.kinds[-1] == "and")) == task.y
    varies = np.where(nodes.any(axis=0) & ~nodes.all(axis=0), VARIES, 0)
    busy = busy_nodes(network, np.split(varies, np.cumsum(network.sizes[:-1])))
    return {
        "training": float(right[task.training].mean()),
        "test": float(right[task.test].mean()),
        "idle": ["".join("0" if b else "1" for b in layer.tolist()) for layer in busy],
    }


def in_words(flip: Flip, network: RuleNetwork, literals: list[str]) -> str:
    """Say what a flip did, given the network after it."""
    layer, source, target, drops = flip
    hidden = enumerate(network.kinds[:-1], start=1)
    nodes = [f"an {kind.upper()} of layer {i}" for i, kind in hidden]
    node = [*nodes, "the output"][layer]
    what = nodes[layer - 1] if layer else f"“{literals[source]}”"
    if not network.weights[layer][source, target]:
        return f"{node} drops {what}"
    old = " and ".join(f"“{literals[j]}”" for j in drops)
    return f"{node} adds {what}" + (f" in place of {old}" if drops else "")


def steps(run: Run, literals: list[str]) -> Iterator[tuple[RuleNetwork, Result]]:
    """Yield each state of the weights, with what changed and in which batch."""
    before, end = run.initial, len(run.batches) + 1
    yield before, {"batch": 0, "changes": [], "text": "The random starting weights."}
    per_epoch = sum(batch.epoch == 1 for batch in run.batches)
    for i, flip, network in run.replay():
        if flip is None:
            best = f"batch {run.n_batches_kept}" if run.n_batches_kept else "the start"
            text = f"Back to the best weights, those of {best}."
        elif i is None:
            text = f"Last climb, on all rows: {in_words(flip, network, literals)}."
        else:
            when = f"Batch {i + 1}, in epoch {i // per_epoch + 1}"
            text = f"{when}: {in_words(flip, network, literals)}."
        changes = [list(f[:3]) for f in flips_between(before, network)]
        batch = end if i is None else i + 1
        yield network, {"batch": batch, "changes": changes, "text": text}
        before = network
    text = "Training is over. Play shows it from the start."
    yield before, {"batch": end, "changes": [], "text": text}


def setup(task: tasks.Task, settings: dict[str, Any]) -> Result:
    """Say what the controls do not."""
    published = settings.get("protocol") == "published"
    protocol = "the published protocol" if published else "the paper's text"
    text = (
        f"{task.setup} The network reads {task.B.shape[1]} literals, and its output "
        f"stands for the class “{task.labels[1]}”. Training follows {protocol}, "
        "with no restarts."
    )
    return {"setup": text, "positive": str(task.labels[1])}


@lru_cache(maxsize=2)
def measured_run(
    dataset: int | str | Pick, concept: str, **settings: Any
) -> tuple[Result, list[tuple[RuleNetwork, Result]]]:
    """Return a run's first network and its steps. Stepping asks for them again."""
    task = tasks.load(dataset, concept)
    run, B = fit(task, **settings), pack(task.B)
    picture = describe_network(run.initial, task.literals)
    states = list(steps(run, picture["literals"]))
    for network, step in states:
        step |= measure(network, task, B)
    if step["idle"][-1] == "1":
        step["text"] = FAILED
    return picture, states


def training(
    dataset: int | str | Pick,
    stepwise: bool | list[int],
    concept: str = "",
    **settings: Any,
) -> Result:
    """Train a network, and give the code that does the same with the estimator.

    Simplifying every step's theory takes far longer than training. So only the last
    step has one, and those that `stepwise` asks for: all, or a start and a stop.
    """
    is_typed = Pick.of(dataset).table == "typed"
    concept = concept if is_typed else ""
    task = tasks.load(dataset, concept)
    settings["hidden_layer_sizes"] = layer_sizes(settings["hidden_layer_sizes"])
    picture, states = measured_run(dataset, concept, **settings)
    described = [dict(step) for _, step in states]
    every = range(len(states))
    asked = every if stepwise is True else every[slice(*(stepwise or [0]))]
    for at in {*asked, every[-1]}:
        theory = Theory.from_network(states[at][0], task.literals, task.labels)
        described[at]["theory"] = describe_theory(theory.simplify())
    arguments = settings | {"positive_class": task.labels[1], "max_restarts": 0}
    code = CODE.format(
        imports=f"RuleNetworkClassifier, {'Theory, ' * is_typed}datasets",
        source=task.source,
        arguments="".join(f"    {k}={v!r},\n" for k, v in arguments.items()),
    )
    run = {"network": picture, "steps": described}
    return {"run": run, "code": code, **setup(task, settings)}


def race(dataset: int | str | Pick, **settings: Any) -> Result:
    """Train DRNC(5) and RNC on the same batches. `frames` are their steps by batch."""
    task = tasks.load(dataset)
    runs, B = [fit(task, **racer, **settings) for racer in RACERS], pack(task.B)
    n_batches, lanes = max(len(run.batches) for run in runs), []
    for run in runs:
        picture = describe_network(run.initial, task.literals)
        networks, described = zip(*steps(run, picture["literals"]), strict=True)
        batches = [step["batch"] for step in described]
        # A network that stops early waits, and both make their last climb together.
        waiting = [min(b, len(run.batches)) for b in range(n_batches + 1)]
        frames = [*(bisect_right(batches, b) - 1 for b in waiting), len(batches) - 1]
        for at in set(frames):
            described[at].update(measure(networks[at], task, B))
        lanes.append({"network": picture, "steps": list(described), "frames": frames})
    return {"runs": lanes, **setup(task, settings)}
