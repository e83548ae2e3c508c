"""Dominators, loops and liveness, against their definitions, on random graphs."""

from hypothesis import given
from hypothesis import strategies as st

from languages.analysis.graph import Graph
from languages.analysis.liveness import Liveness

LABELS = "abcdefgh"
graphs = st.tuples(*[st.lists(st.sampled_from(LABELS[1:]), max_size=3)] * len(LABELS)).map(
    lambda successors: Graph(dict(zip(LABELS, successors, strict=True)))
)


@given(graphs)
def test_a_dominator_is_on_every_path_from_the_entry(graph):
    for above in graph.order:
        without = graph.reachable([graph.entry], avoiding=[above])
        assert {b for b in graph.order if graph.dominates(above, b)} == set(graph.order) - without


@given(graphs)
def test_a_loop_holds_what_reaches_a_latch_without_passing_its_header(graph):
    for header in graph.order:
        latches = {p for p in graph.predecessors[header] if graph.dominates(header, p)}
        body = {b for b in graph.order if latches & graph.reachable([b], avoiding=[header])}
        found = [loop.blocks for loop in graph.loops if loop.header == header]
        assert found == ([body | {header}] if latches else [])


@given(graphs, st.sets(st.sampled_from(LABELS)), st.sets(st.sampled_from(LABELS)))
def test_a_name_is_live_where_a_read_is_reached_before_a_write(graph, readers, writers):
    effects = {b: [(["x"] * (b in readers), ["x"] * (b in writers))] for b in LABELS}
    solution = Liveness(graph, effects)
    for label in graph.order:
        reached = graph.reachable([label], avoiding=writers - readers)
        assert solution.live_in(label) == ["x"] * bool(reached & readers)
