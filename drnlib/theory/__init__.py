"""What a person reads: conditions, rules and concepts."""

from drnlib.theory.parser import ParseError
from drnlib.theory.rules import Class, Concept, Condition, Rule
from drnlib.theory.theory import Theory

__all__ = ["Class", "Concept", "Condition", "ParseError", "Rule", "Theory"]
