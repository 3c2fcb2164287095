"""The deep rule search: simulated annealing on a graph of AND nodes.

Read it in this order. `state` names what a run holds, and `graph` edits it. `scoring`
runs it on packed rows, `moves` changes it, and `annealing` is one run. Those five are
compiled by numba. `planning` lays out many runs, `runs` makes them, and `selection`
picks among their results. On a small noisy table, `teacher` adds rows for a second
search.
"""
