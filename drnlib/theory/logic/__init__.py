"""Rewriting a theory into an equivalent one: smaller, or flat."""
