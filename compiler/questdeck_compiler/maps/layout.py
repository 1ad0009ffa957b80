"""A layered layout, top to bottom. Nodes lie in the even rows, and labels in the odd ones.

An edge takes up room in every row that it passes, so no line runs through a box or a label. One
that would pass too many ends in a signpost, which keeps the work in proportion to the story.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec import Struct

Size = tuple[float, float]
Point = tuple[float, float]

_LONGEST_EDGE = 16  # rows
_GAP, _ROW_GAP, _PORT_GAP = 16, 24, 26
_ORDERING_SWEEPS, _PLACING_SWEEPS, _STRAIGHTENING_SWEEPS = 12, 24, 10


class Box(Struct, eq=False):
    """`x` and `y` are its centre. `reach` is half the height of its row."""

    width: float
    height: float
    row: int
    x: float = 0
    y: float = 0
    reach: float = 0
    above: list[Box] = []
    below: list[Box] = []


class Route(Struct):
    """`points` run from the source to the target, or to the `signpost` that stands for it."""

    boxes: list[Box]
    label: Box
    signpost: Box | None = None
    points: list[Point] = []


class Layout(Struct):
    boxes: list[Box]
    routes: list[Route]
    width: float
    height: float


def lay_out(
    sizes: Sequence[Size], edges: Sequence[tuple[int, int, Size]], signposts: Sequence[Size]
) -> Layout:
    """`edges` have a source, a target and a label's size. `signposts` has a size for each node."""
    ranks = _ranks(len(sizes), [edge[:2] for edge in edges])
    boxes = [Box(*size, 2 * rank) for size, rank in zip(sizes, ranks, strict=True)]
    routes = [_route(boxes[a], boxes[b], label, signposts[b]) for a, b, label in edges]
    for box in boxes:  # Arrowheads need room along its side.
        box.width = max(box.width, _PORT_GAP * max(len(box.above), len(box.below)))
    rows = _rows(boxes, routes)
    _reduce_crossings(rows)
    _place(rows, [route.boxes[1:-1] for route in routes if len(route.boxes) > 3])
    _set_points(routes)
    everything = [box for row in rows for box in row]
    width = max((box.x + box.width / 2 for box in everything), default=0)
    return Layout(boxes, routes, width, max((b.y + b.reach for b in everything), default=0))


def _ranks(count: int, edges: list[tuple[int, int]]) -> list[int]:
    """The longest path to each node, leaving out the edges that close a loop."""
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from(sorted(edges))
    finished = {node: index for index, node in enumerate(nx.dfs_postorder_nodes(graph))}
    acyclic = graph.copy()
    acyclic.remove_edges_from((a, b) for a, b in edges if finished[a] <= finished[b])
    layers = enumerate(nx.topological_generations(acyclic))
    ranks = {node: rank for rank, nodes in layers for node in nodes}
    for node in range(1, count):  # A node that nothing leads to sits just above its targets.
        if not graph.pred[node] and graph.succ[node]:
            ranks[node] = min(ranks[target] for target in graph.succ[node]) - 1
    return [ranks[node] for node in range(count)]


def _route(source: Box, target: Box, size: Size, signpost_size: Size) -> Route:
    signpost = None
    if abs(target.row - source.row) > _LONGEST_EDGE:
        target = signpost = Box(*signpost_size, source.row + 2)
    if source.row == target.row:
        label = Box(max(size[0], _PORT_GAP), size[1], source.row + 1)
        boxes = [source, label, target]
    else:
        step = 1 if target.row > source.row else -1
        label = Box(*size, source.row + step)
        bends = [Box(0, 0, row) for row in range(label.row + step, target.row, step)]
        boxes = [source, label, *bends, target]
    for one, other in pairwise(boxes):
        upper, lower = (one, other) if one.row < other.row else (other, one)
        upper.below.append(lower)
        lower.above.append(upper)
    return Route(boxes, label, signpost)


def _rows(nodes: list[Box], routes: list[Route]) -> list[list[Box]]:
    """Fill the rows depth first, which draws a tree without any crossing."""
    import networkx as nx

    boxes = sorted(nodes, key=lambda box: box.row) + [b for route in routes for b in route.boxes]
    below: dict[Box, Iterable[Box]] = {box: box.below for box in boxes}
    graph: nx.DiGraph[Box] = nx.DiGraph(below)
    rows: dict[int, list[Box]] = {}
    for box in nx.dfs_preorder_nodes(graph):
        rows.setdefault(box.row, []).append(box)
    return [rows[number] for number in sorted(rows)]


def _reduce_crossings(rows: list[list[Box]]) -> None:
    """Sort each row by the mean position of its neighbours, down and up, and keep the best."""
    position = {box: float(index) for row in rows for index, box in enumerate(row)}
    best, fewest = [row.copy() for row in rows], _count_crossings(rows, position)
    for sweep in range(_ORDERING_SWEEPS):
        if not fewest:
            break
        for row in rows[::-1] if sweep % 2 else rows:
            near = {box: box.below if sweep % 2 else box.above for box in row}
            mean = {b: sum(position[n] for n in ns) / len(ns) for b, ns in near.items() if ns}
            # Ties flip on some sweeps, or two crossed edges would stay crossed.
            ties = -1 if sweep % 4 > 1 else 1
            moved = iter(sorted(list(mean)[::ties], key=mean.__getitem__))
            row[:] = [next(moved) if box in mean else box for box in row]
            position.update({box: index for index, box in enumerate(row)})
        if (count := _count_crossings(rows, position)) < fewest:
            best, fewest = [row.copy() for row in rows], count
    rows[:] = best


def _count_crossings(rows: list[list[Box]], position: dict[Box, float]) -> int:
    count = 0
    for row in rows:
        ends: list[float] = []
        for box in row:
            for end in sorted(position[lower] for lower in box.below):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def _place(rows: list[list[Box]], runs: list[list[Box]]) -> None:
    """Set coordinates: move each box towards its neighbours, then straighten each of `runs`."""
    top = 0.0
    for row in rows:
        reach = max(box.height for box in row) / 2
        for box in row:
            box.y, box.reach = top + reach, reach
        top += 2 * reach + _ROW_GAP
        _pack(row, [0.0] * len(row))
    for sweep in range(_PLACING_SWEEPS):
        for row in rows[::-1] if sweep % 2 else rows:
            near = [box.above + box.below or [box] for box in row]
            _pack(row, [sum(each.x for each in boxes) / len(boxes) for boxes in near])
    for _ in range(_STRAIGHTENING_SWEEPS):
        middles = [sum(box.x for box in run) / len(run) for run in runs]
        straight = {box: x for run, x in zip(runs, middles, strict=True) for box in run}
        for row in rows:
            _pack(row, [straight.get(box, box.x) for box in row])
    left = min((row[0].x - row[0].width / 2 for row in rows), default=0)
    drop = 0.0
    for row in rows:
        # A line that goes far sideways needs more height, or it would lie flat along others.
        sideways = max((abs(box.x - left - up.x) for box in row for up in box.above), default=0)
        drop += min(sideways / 7, 110)
        for box in row:
            box.x, box.y = box.x - left, box.y + drop


def _pack(row: list[Box], wanted: list[float]) -> None:
    """Set each `x` as near to `wanted` as order and spacing allow. Colliding boxes move as one."""
    offsets = [0.0]
    for one, other in pairwise(row):
        offsets.append(offsets[-1] + (one.width + other.width) / 2 + _GAP)
    groups: list[tuple[float, int]] = []
    for x, offset in zip(wanted, offsets, strict=True):
        total, count = x - offset, 1
        while groups and groups[-1][0] / groups[-1][1] > total / count:
            before = groups.pop()
            total, count = total + before[0], count + before[1]
        groups.append((total, count))
    shifts = (total / count for total, count in groups for _ in range(count))
    for box, offset, shift in zip(row, offsets, shifts, strict=True):
        box.x = offset + shift


def _set_points(routes: list[Route]) -> None:
    """Spread the ends of edges along each box's side, in the order of where they are going."""
    sides: dict[tuple[Box, int], list[tuple[float, int, int]]] = {}
    for index, route in enumerate(routes):
        for end, (box, near) in enumerate((route.boxes[:2], route.boxes[:-3:-1])):
            sides.setdefault((box, near.row - box.row), []).append((near.x, index, end))
    ports = {}
    for (box, side), ends in sides.items():
        gap = min(_PORT_GAP, (box.width - 16) / len(ends))
        for place, (_, index, end) in enumerate(sorted(ends)):
            x = box.x + (place - (len(ends) - 1) / 2) * gap
            ports[index, end] = [(x, box.y + side * box.height / 2), (x, box.y + side * box.reach)]
    for index, route in enumerate(routes):
        label, side = route.label, route.label.row - route.boxes[0].row
        if route.boxes[0].row == route.boxes[-1].row:  # It turns round behind its label.
            turn = _PORT_GAP / 2 if ports[index, 0] < ports[index, 1] else -_PORT_GAP / 2
            top = label.y - label.reach
            corners = ((-turn, top), (-turn, label.y), (turn, label.y), (turn, top))
            between = [(label.x + across, y) for across, y in corners]
        else:
            between = [
                (b.x, b.y + sign * b.reach) for b in route.boxes[1:-1] for sign in (-side, side)
            ]
        route.points = [*ports[index, 0], *between, *ports[index, 1][::-1]]
