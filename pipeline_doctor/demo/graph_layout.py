"""Position a directed graph with Graphviz."""

from typing import NamedTuple

from cachetools import LRUCache, cached
from pygraphviz import AGraph

from pipeline_doctor.fork_safety import ForkSafeLock

NODE_HEIGHT = 42
MARGIN = 6
POINTS_PER_INCH = 72

type Point = tuple[float, float]

_graphviz_lock = ForkSafeLock()
"""Graphviz is not thread-safe."""


class GraphLayout(NamedTuple):
    width: float
    height: float
    centers: list[Point]
    """In the order of the nodes."""
    splines: list[list[Point]]
    """The control points of each edge's cubic Bézier curves."""


@cached(LRUCache(32), lock=ForkSafeLock())
def compute_layout(node_widths: tuple[float, ...], edges: tuple[tuple[int, int], ...]) -> GraphLayout:
    """Position the nodes from left to right. `edges` holds node indices, so no user text reaches Graphviz."""
    with _graphviz_lock:
        # The limits bound the optimization time on large graphs.
        graph = AGraph(directed=True, rankdir="LR", nodesep=0.13, ranksep=0.42, nslimit=4, mclimit=0.5)
        graph.node_attr.update(shape="box", label=" ", fixedsize="true", height=NODE_HEIGHT / POINTS_PER_INCH)
        graph.edge_attr.update(dir="none", tailport="e", headport="w")
        for index, node_width in enumerate(node_widths):
            graph.add_node(index, width=node_width / POINTS_PER_INCH)
        graph.add_edges_from(edges)
        graph.layout("dot")
        left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

        def parse_point(text: str) -> Point:
            x, y = map(float, text.split(","))
            return round(x - left + MARGIN, 1), round(top - y + MARGIN, 1)

        layout = GraphLayout(
            width=right - left + 2 * MARGIN,
            height=top - bottom + 2 * MARGIN,
            centers=[parse_point(graph.get_node(index).attr["pos"]) for index in range(len(node_widths))],
            splines=[list(map(parse_point, graph.get_edge(*edge).attr["pos"].split())) for edge in edges],
        )
        graph.close()
    return layout
