import itertools
import json
import os
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drnlib import Theory, datasets
from drnlib.theory import limits

THEORY = Theory.parse("""
    order size: small < large.
    c1 :- size > small, price <= inf.
    class = yes :- not c1, new.
    class = no.""")


@pytest.mark.filterwarnings("ignore:The column")
@given(st.integers(0, 2**32 - 1))
def test_sqlite_agrees(random_case, in_sqlite, seed):
    # SQLite cannot keep 1 and true apart, so no column is mixed.
    theory, X = random_case(seed, ["flag", "number", "nominal", "ordered"])
    assert in_sqlite(theory, X) == [theory.predict(X).tolist()] * 2


def test_names_that_sql_could_mistake(in_sqlite):
    theory = Theory.parse("""
        a :- Concept_A, not "true".  A :- not a, step_1 = false, "false".
        class = "it's; -- {}" :- not A, "sel\\"ect" = "x' OR 1".
        class = ":p" :- not a, prediction.
        class = "%s".""")
    names = ["Concept_A", "true", "step_1", "prediction", "false", "class"]
    X = pd.DataFrame(itertools.product([False, True], repeat=6), columns=names)
    X = X.merge(pd.DataFrame({'sel"ect': ["x' OR 1", "x"]}), how="cross")
    assert in_sqlite(theory, X) == [theory.predict(X).tolist()] * 2


def test_sql_of_deep_and_long_theories(parity, in_sqlite):
    rng = np.random.default_rng(0)
    X = {f"x{i}": rng.random(30) < 0.5 for i in range(1, 61)}
    assert in_sqlite(parity(60), X) == [parity(60).predict(X).tolist()] * 2
    for n in 6, 7:
        rules = (f"c{i} :- x{i}. c{i} :- x{i + 9}, not c{i + 1}. " for i in range(1, n))
        nested = Theory.parse(
            f"{''.join(rules)} c{n} :- x50. class = 1 :- not c1. class = 0."
        )
        assert in_sqlite(nested, X) == [nested.predict(X).tolist()] * 2
    assert len(parity(60).to_sql()) < 300 * 60
    X = {"x": np.arange(0, 9000, 301)}
    for head, default in ("y", ""), ("class = 1", "class = 0."):
        rules = "".join(f"{head} :- x = {2 * i}. " for i in range(2100))
        theory = Theory.parse(rules + default)
        assert in_sqlite(theory, X) == [theory.predict(X).tolist()] * 2


def test_the_select_has_the_concepts_as_columns(parity):
    X, y = datasets.parity(3)
    with closing(sqlite3.connect(":memory:")) as connection:
        X.to_sql("step_1", connection, index=False)
        result = pd.read_sql(parity(3).to_sql("step_1"), connection)
    assert list(result) == ["x1", "x2", "x3", "concept_p2", "prediction"]
    assert (result.prediction == y).all() and (
        result.concept_p2 == (X.x2 == X.x3)
    ).all()


def test_version_1_stays_readable(tmp_path):
    size = {"column": "size", "operator": ">", "value": "small"}
    price = {"column": "price", "operator": "<=", "value": {"number": "inf"}}
    body = [{"concept": "c1", "negated": True}, {"column": "new", "operator": "true"}]
    data = {
        "format": "drnlib-theory",
        "version": 1,
        "orders": {"size": ["small", "large"]},
        "rules": [
            {"head": {"concept": "c1"}, "body": [size, price]},
            {"head": {"class": "yes"}, "body": body},
            {"head": {"class": "no"}, "body": []},
        ],
    }
    path = tmp_path / "theory.json"
    THEORY.save(path)
    assert json.loads(path.read_bytes()) == data
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        path.write_text(json.dumps(data), encoding=encoding)
        assert Theory.load(path) == THEORY


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "newer.*Upgrade"),
        ('"version": 1', '"version": "1"', "damaged"),
        ("drnlib-theory", "other", "not a theory"),
        ("]\n}", "", "not JSON"),
        ('"rules": [', '"rules": ' + "[" * 5000, "damaged"),
        ('"negated"', '"negate"', "damaged in rule 2"),
        ('"negated": true', '"negated": "no"', "damaged in rule 2"),
        ('">"', '">="', "damaged in rule 1"),
        ('"value": "small"', '"value": ["small"]', "not a value"),
        ('"value": "small"', '"value": NaN', "not a value"),
        ('"body": []', '"body": [3]', "not an item"),
        ('{"concept": "c1"}', '{"concept": "c2"}', "No rule defines"),
        ('["small", "large"]', '"small"', "damaged"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, words):
    path = tmp_path / "theory.json"
    THEORY.save(path)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=f"(?s)theory.json.*{words}"):
        Theory.load(path)


def test_a_huge_file_is_not_read(tmp_path, monkeypatch):
    THEORY.save(tmp_path / "theory.json")
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="at most 100 bytes"):
        Theory.load(tmp_path / "theory.json")


@pytest.mark.parametrize("error", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch, error):
    def fail(_):
        raise error

    path = tmp_path / "theory.json"
    THEORY.save(path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(error)):
        Theory.parse("y.").save(path)
    assert Theory.load(path) == THEORY and list(tmp_path.iterdir()) == [path]


def test_saving_names_the_users_path(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.theory.json"):
        THEORY.save(tmp_path / "absent" / "theory.json")
