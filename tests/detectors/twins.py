"""Slow, obvious forms of the algorithms. They work on rows, with no weights, and score one point at a time.

`score(rows, point, ...)` takes a new point; with `member=i` the point is row i and is not its own neighbour.
"""

from collections import Counter

import numpy as np
from scipy.optimize import nnls


def distances(rows, point):
    return np.sqrt(((rows - point) ** 2).sum(axis=1))


def _others(rows, member):
    return [i for i in range(len(rows)) if i != member]


def knn(rows, point, k, member=None):
    return sorted(distances(rows, point)[_others(rows, member)])[k - 1]


def weighted_knn(rows, point, k, member=None):
    return sum(sorted(distances(rows, point)[_others(rows, member)])[:k])


def lof(rows, point, k, member=None):
    def k_distance(point, member):
        return knn(rows, point, k, member) or min(d for d in distances(rows, point) if d > 0)

    def neighbourhood(point, member):
        away, radius = distances(rows, point), k_distance(point, member)
        return [i for i in _others(rows, member) if away[i] <= radius]

    k_distances = [k_distance(row, i) for i, row in enumerate(rows)]

    def density(point, member):
        away = distances(rows, point)
        return 1 / np.mean([max(away[i], k_distances[i]) for i in neighbourhood(point, member)])

    return np.mean([density(rows[i], i) for i in neighbourhood(point, member)]) / density(point, member)


def _shortfall(own, counts):
    return (np.mean(counts) - own) / max(np.std(counts), 1)


def loci(rows, point, radii, member=None):
    diagonal = ((rows.max(axis=0) - rows.min(axis=0)) ** 2).sum()
    everything = rows if member is not None else np.vstack([rows, point])
    squares = ((everything - point) ** 2).sum(axis=1)
    ladder = [max(4 * diagonal, squares.max())] + [4 * diagonal / 4**level for level in range(1, radii)]
    worst = 0
    for squared_radius in ladder:
        sample = everything[squares <= squared_radius]
        if len(sample) >= min(20, len(everything)):
            counts = [(((everything - other) ** 2).sum(axis=1) <= squared_radius / 4).sum() for other in sample]
            worst = max(worst, _shortfall((squares <= squared_radius / 4).sum(), counts))
    return worst


def aloci(rows, point, grids, levels, zoom, member=None):
    low, side = rows.min(axis=0), np.ptp(rows, axis=0).max()
    rows, point = (rows - low) / side, np.clip(point - low, -2 * side, 3 * side) / side
    shifts = np.random.default_rng(0).random((grids, len(point)))
    worst = 0
    for level in range(levels):
        shift = min(shifts, key=lambda shift: np.abs((point + shift) * 2**level % 1 - 0.5).max())
        own, *cells = (tuple(np.floor((row + shift) * 2**level)) for row in [point, *rows])
        sample = [cell for cell in cells if level < zoom or all(np.array(cell) // 2**zoom == np.array(own) // 2**zoom)]
        if len(sample) >= min(20, len(rows)):
            sample += [own] * (member is None)
            counts = Counter(sample)
            smoothing = [counts[own]] * (2 * counts[own])
            worst = max(worst, _shortfall(counts[own], [counts[cell] for cell in sample] + smoothing))
    return worst


def gravity(rows, point, g, member=None):
    mean, deviation = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    rows, point = (rows - mean) / deviation, (point - mean) / deviation
    free, groups = np.ones(len(rows), bool), []
    for i in np.random.RandomState(42).choice(len(rows), len(rows), replace=False):
        if free[i]:
            taken = free & (distances(rows, rows[i]) < g / 10)
            groups.append(rows[taken])
            free &= ~taken
    away = distances(np.array([group.mean(axis=0) for group in groups]), point)
    mass = len(groups[away.argmin()])
    return len(groups) if mass == 1 else away.min() / mass


def som_nodes(rows, side, epochs, radius):
    nodes = rows[[i * len(rows) // side**2 for i in range(side**2)]]
    places = np.array([divmod(node, side) for node in range(side**2)])
    for width in np.geomspace(max(side / 2, radius), radius, epochs + 1)[1:]:
        best = [distances(nodes, row).argmin() for row in rows]
        pulls = [np.exp(-0.5 * (distances(places[best], place) / width) ** 2) for place in places]
        nodes = np.array([np.average(rows, axis=0, weights=pull) for pull in pulls])
    return nodes


def hull_distance(nodes, point):
    """The nearest mixture of the nodes, by least squares in which a heavy row makes the shares add up to 1."""
    heavy = 1e6
    shares, _ = nnls(np.vstack([(nodes - point).T, np.full(len(nodes), heavy)]), [*0 * point, heavy])
    return np.linalg.norm(shares @ (nodes - point))


def som(rows, point, side, epochs, radius, member=None):
    nodes = som_nodes(rows, side, epochs, radius)
    return hull_distance(nodes, point) if len(point) <= 2 else distances(nodes, point).min()


def sliding_knn(changes, window, share, warm_up):
    """Beuneker's framework with KNN, refitted for every event."""
    scores = []
    for now, change in enumerate(changes):
        seen = [v for v in range(len(change)) if changes[: now + 1, v].any()]
        verdicts = []
        for variable in np.flatnonzero(change):
            charts = []
            for columns in [[variable, other] for other in seen if other != variable] or [[variable]]:
                rows = np.array([row for row in changes[:now, columns] if row.any()][-window:])
                if len(rows) >= warm_up:
                    k = int(share * len(rows))
                    radii = [knn(rows, row, k, i) for i, row in enumerate(rows)]
                    excess = (knn(rows, change[columns], k) - np.mean(radii)) / (3 * np.std(radii))
                    charts.append(1 / (1 + np.exp(-15 * (excess - 0.75))))
            if charts:
                verdicts.append(np.mean(charts))
        scores.append(max(verdicts, default=np.nan))
    return np.array(scores)
