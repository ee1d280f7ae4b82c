"""Intervals, distances and operating points, worked out again from the table."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_curve
from sklearn.naive_bayes import GaussianNB


def results(pcaplab, settings):
    return json.loads(pcaplab("run", settings=settings))


def table(pcaplab, settings):
    return pd.read_csv(io.StringIO(pcaplab("table", settings=settings)))


def test_means_over_seeds_have_t_intervals_and_pairs_their_differences(pcaplab):
    found = results(pcaplab, "sample=apps repeats=7 pin.0=model=gaussian_nb show=paired")
    first, second, difference = found["paired"]["estimates"]
    runs = first["runs"]
    assert len(set(runs)) > 1
    assert first["interval"] == pytest.approx(
        stats.t.interval(0.95, 6, np.mean(runs), stats.sem(runs))
    )
    expected = stats.ttest_rel(runs, second["runs"]).confidence_interval()
    assert difference["interval"] == pytest.approx(expected)


def test_the_bootstrap_draws_whole_connections(pcaplab):
    settings = "sample=apps rows=packets model=rule match=length>1000 filter=tcp"
    rows = table(pcaplab, settings)
    rows["matches"] = rows.length > 1000
    answer = rows[rows.split == "training"].groupby("matches").label.agg(lambda own: own.mode()[0])
    rows = rows[rows.split == "validation"]
    ends = rows.src_ip + rows.src_port.astype(str), rows.dst_ip + rows.dst_port.astype(str)
    connection = np.minimum(*ends) + np.maximum(*ends)
    groups = (rows.matches.map(answer) == rows.label).groupby(connection).agg(["sum", "size"])
    expected = stats.bootstrap(
        (groups["sum"], groups["size"]),
        lambda right, size, axis: right.sum(axis) / size.sum(axis),
        paired=True,
        method="percentile",
        rng=0,
    ).confidence_interval
    accuracy = results(pcaplab, f"{settings} show=intervals")["intervals"]["estimates"][0]
    assert accuracy["interval"] == pytest.approx(expected, abs=0.015)
    # Drawn row by row, it would be about a tenth as wide.
    assert expected.high - expected.low > 0.1


def test_features_move_by_the_distance_of_kolmogorov_and_smirnov(pcaplab):
    rows = table(pcaplab, "sample=later")
    first, last = (rows[rows.file.str.contains(take)] for take in ("-1", "-6"))
    moved = results(pcaplab, "sample=later show=moved")["moved"]
    assert len(moved) > 50
    for feature in moved:
        before, after = (own[feature["feature"]].dropna() for own in (first, last))
        assert feature["distance"] == pytest.approx(stats.ks_2samp(before, after).statistic)


@pytest.mark.parametrize("aim", ["fpr", "alerts", "cost"])
def test_an_operating_point_is_the_best_on_the_validation_rows(pcaplab, aim):
    settings = "sample=flawed model=gaussian_nb log=0 drop=* use=size_mean,size_std,fwd_psh"
    settings += " positive=malware base_rate=0.1 per_day=1000"
    rows, names = table(pcaplab, settings), ["size_mean", "size_std", "fwd_psh"]
    train, validation = (rows[rows.split == part] for part in ("training", "validation"))
    model = GaussianNB(var_smoothing=0).fit(train[names], train.label)
    chances = model.predict_proba(validation[names])[:, 1]
    fpr, recall, _ = roc_curve(validation.label == "malware", chances, drop_intermediate=False)
    cost = {
        "fpr": np.where(fpr <= 0.2, -recall, np.inf),
        "alerts": np.where(100 * recall + 900 * fpr <= 150, -recall, np.inf),
        "cost": 7 * 100 * (1 - recall) + 900 * fpr,
    }[aim]
    found = results(pcaplab, f"{settings} operate={aim} max_fpr=0.2 alerts=150 cost_ratio=7")
    day, best = found["deployment"], cost.argmin()
    assert 0 < recall[best] < 1
    assert (day["recall"], day["false_positive_rate"]) == pytest.approx((recall[best], fpr[best]))
