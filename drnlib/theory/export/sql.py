"""A theory as SQL.

A comparison with NULL is NULL, which a CASE takes for false, as a theory does. Only
under NOT would that differ, so there it is first made false with COALESCE.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

from drnlib._common.checks import choose
from drnlib.theory.export import dialects
from drnlib.theory.export.dialects import FALSE, MYSQL, SQLITE, TRUE, Dialect, chain
from drnlib.theory.export.program import decision_list, logits, name_tests
from drnlib.theory.export.sql_column import SqlColumn
from drnlib.theory.limits import MAX_SQL_CONDITIONS
from drnlib.theory.record import Record
from drnlib.theory.rules import Condition, Item, Value, typed

# SQLite parses brackets only about 25 deep.
_MOST_NESTED = 5


def to_sql(record: Record, table: str | None, dialect: str) -> str:
    """Return an expression for the class, or a SELECT that adds it to a table."""
    if table is not None and not (isinstance(table, str) and table):
        raise TypeError(f"table must be the name of a table, not {table!r}.")
    writer = _Writer(record, choose(dialects.DIALECTS, dialect, "dialect"), table)
    return writer.expression() if table is None else writer.query(table)


class _Writer:
    def __init__(self, record: Record, dialect: Dialect, table: str | None) -> None:
        self.record, self.dialect = record, dialect
        # What stands for each column, and for each concept or score.
        self.columns = {c.column: dialect.name(c.column) for c in record.conditions}
        self.names: dict[str, str] = {}
        self.prefix = ""
        self.taken: dict[bytes, str] = {}
        for name in self.columns:
            if (twin := self.taken.setdefault(dialect.key(name), name)) != name:
                raise ValueError(
                    f"{dialect.title} cannot tell the column {name!r} from {twin!r}. "
                    "Rename one of them, in the table and in the theory."
                )
        self.taken[dialect.key(table or "")] = ""

        # Written out in place, a shared concept is repeated at each use: parity
        # would double in length with each column.
        self.levels: dict[str, int] = {}
        sizes: dict[str, int] = {}

        def size(bodies: Iterable[Sequence[Item]]) -> int:
            used = (record.used([item]) for body in bodies for item in body)
            return sum(sum(sizes[name] for name in names) or 1 for names in used)

        for name in record.needed:
            below = (self.levels[used] for used in record.uses[name])
            self.levels[name] = 1 + max(below, default=0)
            sizes[name] = size(record.bodies(name))
        self.written = size(rule.body for rule in record.decisions)
        shallow = max(self.levels.values(), default=0) <= _MOST_NESTED
        self.compact = shallow and self.written <= 10 * record.n_conditions

    def expression(self) -> str:
        """Write the class with everything in place, or else as a subquery."""
        checks = chain("\n  AND ", self.checks())
        # In MariaDB, the steps of a subquery cannot see the row outside it.
        if self.dialect is not MYSQL and not self.compact:
            steps, source = self.steps(None, [])
            outcome = f"({steps}SELECT {self.outcome()}\nFROM {source})"
        elif self.dialect is MYSQL and self.written > MAX_SQL_CONDITIONS:
            raise ValueError(
                "As one MySQL expression, this theory would have more than "
                f"{MAX_SQL_CONDITIONS:,} conditions. Pass the name of a table."
            )
        else:
            for name in self.record.needed:
                self.names[name] = f"({self.definition(name)})"
            outcome = self.outcome()
        return outcome if checks == TRUE else f"CASE WHEN {checks}\nTHEN {outcome}\nEND"

    def query(self, table: str) -> str:
        """Write a SELECT of the table with concepts, scores, chances and class."""
        prediction = self.fresh("prediction")
        labels = self.record.classes if self.record.has_chances else ()
        added = [self.fresh(f"chance_{label}") for label in labels]
        # SQLite's users may count on the last column, beside another prediction.
        unique = added if self.dialect is SQLITE else [*added, prediction]
        steps, source = self.steps(table, unique)
        columns = [f"{self.prefix}*"]
        columns += [f"{self.chance(k)} AS {name}" for k, name in enumerate(added)]
        columns.append(f"{self.outcome()} AS {prediction}")
        selected = ",\n".join(columns)
        return f"{steps}SELECT {selected}\nFROM {source}"

    def steps(self, table: str | None, added: list[str]) -> tuple[str, str]:
        """Write a step for each level, and return them with what to select from."""
        for name in self.record.needed:
            kind = "score" if name in self.record.scores else "concept"
            self.names[name] = self.fresh(f"{kind}_{name}")
        source = self.source(table, [*self.names.values(), *added]) if table else ""
        steps: list[str] = []
        layout = "(\n  {0}\n)" if self.compact else self.dialect.stored_step
        ordered = sorted(self.record.needed, key=self.levels.__getitem__)
        for level, names in groupby(ordered, self.levels.__getitem__):
            columns = [f"{self.prefix}*"] if source else []
            columns += [f"{self.definition(n)} AS {self.names[n]}" for n in names]
            if table and not steps:
                columns += self.keep_true_and_false()
            query = "SELECT " + ",\n    ".join(columns)
            query += f"\n  FROM {source}" if source else ""
            source = self.fresh(f"step_{level}")
            self.prefix = f"{source}." if table else ""
            steps.append(f"{source} AS {layout.format(query)}")
        return f"WITH {', '.join(steps)}\n" if steps else "", source

    def source(self, table: str, added: list[str]) -> str:
        """Write the table, so that a query fails on a bad cell or a stale column.

        SQLite and DuckDB would go on with the stale column, and not say so.
        """
        name = self.dialect.name(table)
        self.prefix = f"{name}."
        tests = [f"{column} = 1" for column in added] + self.checks()
        columns = ", ".join(f"1 AS {column}" for column in added) or "1"
        on = chain("\n    AND ", tests)
        return (
            f"{name}\n  /* If a name here is ambiguous, drop the table's old column. */"
            f"\n  JOIN (SELECT {columns}) AS {self.fresh('added')}\n    ON {on}"
        )

    def checks(self) -> list[str]:
        """Write tests that hold, unless they stop the query as `predict` would stop."""
        record = self.record
        bodies = [rule.body for rule, _ in decision_list(record)]
        bodies += [body for name in record.needed for body in record.bodies(name)]
        read = {i.column for body in bodies for i in body if isinstance(i, Condition)}
        checks = []
        for name in self.columns:
            column = self.column(name)
            if check := column.check():
                checks.append(check)
            elif name not in read:
                checks.append(f"({column.sql} IS NULL OR {column.sql} IS NOT NULL)")
        return checks

    def fresh(self, name: str) -> str:
        """Return a name that the database takes, and that is not yet in use."""
        while self.dialect.key(name) in self.taken or not self.dialect.fits(name):
            shorter = f"{name.partition('_')[0]}_{len(self.taken)}"
            name = f"{name}_" if self.dialect.fits(name) else shorter
        self.taken[self.dialect.key(name)] = name
        return self.dialect.name(name)

    def keep_true_and_false(self) -> Iterable[str]:
        """Copy the columns of these two names, which SQLite loses between steps."""
        for name, column in self.columns.items():
            if self.dialect is SQLITE and name.lower() in ("true", "false"):
                self.columns[name] = self.fresh(f"column_{name}")
                yield f"{self.prefix}{column} AS {self.columns[name]}"

    def outcome(self) -> str:
        """Write the class, or the Boolean output."""
        labels = [label for _, label in decision_list(self.record)]
        if self.dialect is SQLITE:
            mixed_up = len(set(labels)) < len(set(map(typed, labels)))
        else:
            mixed_up = len(set(map(type, labels))) > 1
        if mixed_up:
            raise ValueError(
                f"The classes {self.record.classes} are of several types, which "
                f"{self.dialect.title} would mix up. Use labels of one type."
            )
        return self.by_rule(labels)

    def chance(self, k: int) -> str:
        """Write a class's chance: 1 over the sum of all odds, in units of its own."""
        record, dialect = self.record, self.dialect
        if not record.odds:
            rules = decision_list(record)
            return self.by_rule([record.shares(rule)[k] for rule, _ in rules])
        others = logits(record, self.names, dialect.value)
        own = others.pop(k)
        odds = [dialect.exp.format(f"{other} - ({own})") for other in others]
        return f"{dialect.value(1.0)} / ({chain(' + ', ['1', *odds])})"

    def by_rule(self, values: Sequence[Value]) -> str:
        """Write the value that goes with the first class rule that holds."""
        *written, default = map(self.dialect.value, values)
        bodies = [self.any_of([rule.body]) for rule, _ in decision_list(self.record)]
        cases = "".join(map("  WHEN {} THEN {}\n".format, bodies, written))
        return f"CASE\n{cases}  ELSE {default}\nEND" if cases else default

    def definition(self, name: str) -> str:
        """Write whether a concept holds, or the sum of a score."""
        if name in self.record.concepts:
            return f"COALESCE({self.any_of(self.record.concepts[name])}, {FALSE})"
        terms = [
            f"CASE WHEN {self.any_of([body])} THEN {points} ELSE 0 END"
            for points, body in self.record.scores[name]
        ]
        return chain("\n    + ", terms)

    def any_of(self, bodies: Iterable[Sequence[Item]]) -> str:
        """Write the OR of some bodies."""
        return chain(" OR ", [chain(" AND ", [*map(self.item, b)]) for b in bodies])

    def item(self, item: Item) -> str:
        """Write one item of a body."""
        if isinstance(item, Condition):
            holds = self.column(item.column).holds(item)
        else:
            holds = chain(" AND ", name_tests(self.record, item, self.names))
        return f"NOT COALESCE({holds}, {FALSE})" if item.negated else holds

    def column(self, name: str) -> SqlColumn:
        """Return a column as the step that is being written sees it."""
        sql = self.prefix + self.columns[name]
        return SqlColumn(sql, self.record.readings[name], self.dialect)
