"""Each practice answer, worked out again from what the question gives."""

import json
import re

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import precision_score, recall_score


def trace(given):
    packets = [(float(time), what) for time, _, what, _ in given[1:]]
    sent = {what.split()[-1]: time for time, what in packets if what.startswith("bytes")}
    acked = {what.split()[-1]: time for time, what in packets if what.startswith("ACK")}
    bits = 8 * sum(int(line[3]) for line in given[1:])
    return [
        next(time for time, what in packets if what == "SYN, ACK") - packets[0][0],
        np.mean([acked[end] - sent[end] for end in sent]),
        bits / (max(acked.values()) - min(sent.values())),
    ]


def matrix(given):
    counts = np.ravel(given["counts"])
    actual, flagged = [1, 1, 0, 0], [1, 0, 1, 0]
    attack_weight = counts[2:].sum() / (given["one_in"] - 1) / counts[:2].sum()
    return [
        precision_score(actual, flagged, sample_weight=counts),
        recall_score(actual, flagged, sample_weight=counts),
        1 - recall_score(actual, flagged, pos_label=0, sample_weight=counts),
        precision_score(
            actual, flagged, sample_weight=counts * [attack_weight, attack_weight, 1, 1]
        ),
    ]


def walk(tree, point):
    side = int(point[tree["feature"]] > tree["root"])
    return tree["leaves"][side][int(point[1 - tree["feature"]] > tree["children"][side])]


def regions(given):
    grid = [(x, y) for x in range(5, 100, 10) for y in range(5, 100, 10)]
    (same,) = (
        place
        for place, other in enumerate(given["maps"])
        if all(walk(other, point) == walk(given["tree"], point) for point in grid)
    )
    return [same, walk(given["tree"], given["point"])]


def tree(given):
    boxes = np.array(re.findall(r"(\d+) to (\d+) and seconds (\d+) to (\d+)", given), int)
    boxes = boxes.reshape(4, 2, 2)
    ((feature, cut),) = (
        (feature, cut)
        for feature in (0, 1)
        for cut in range(10, 100, 10)
        if not any(low < cut < high for low, high in boxes[:, feature])
    )
    above = boxes[boxes[:, feature, 0] >= cut]
    return [feature, cut, above[:, 1 - feature, 0].max()]


def dendrogram(given):
    sizes = np.bincount(fcluster(linkage(given["points"], "complete"), given["cut"], "distance"))
    return [np.count_nonzero(sizes), sizes.max()]


def elbow(given):
    fits = (KMeans(k, n_init=5, random_state=0).fit(given["points"]) for k in range(1, 10))
    inertias = np.array([fit.inertia_ for fit in fits])
    gains = -np.diff(inertias)
    return [2 + np.argmax(gains[:-1] / gains[1:]), int(inertias.argmin() == 8)]


def roc(given):
    curves = [np.transpose(curve) for curve in given["curves"]]
    return [
        np.argmax([np.interp(given["limit"], fpr, recall) for fpr, recall in curves]),
        np.argmin([np.interp(90, recall, fpr) for fpr, recall in curves]),
    ]


@pytest.mark.parametrize("solve", [trace, matrix, regions, tree, dendrogram, elbow, roc])
def test_answers_are_right_and_numbers_are_fresh(pcaplab, solve):
    exercises = json.loads(pcaplab("practice", solve.__name__, "--sets", "40"))
    for exercise in exercises:
        answers = [task["answer"] for task in exercise["tasks"]]
        assert answers == pytest.approx(solve(exercise["given"])), exercise["seed"]
    assert len({json.dumps(exercise["given"]) for exercise in exercises}) > 25
    assert len({exercise["tasks"][0]["answer"] for exercise in exercises}) > 1
