"""The exported Python gets the app's score."""

import json
import random
import re
import runpy
import warnings
import zipfile

import numpy as np
import pytest

APPS = "sample=apps"
VISIT = "sample=visit filter=tcp target=duration drop=* use=bytes,fwd_rtt,packets"
ATTACKS = "sample=attacks normal=class:normal"

DETERMINISTIC = [
    f"{APPS} model=tree max_depth=3",
    f"{APPS} model=tree max_depth=3 criterion=entropy class_weight=balanced use=server,dst_port",
    f"{APPS} model=tree max_depth=2 operate=fpr max_fpr=0.2",
    f"{APPS} model=rule match=size_max>1000",
    f"{APPS} model=logistic tol=1e-8 max_iter=3000",
    f"{APPS} model=logistic inputs=pca n_components=5 tol=1e-8",
    f"{APPS} model=logistic rows=packets features=nprint per_class=300 tol=1e-8 max_iter=3000",
    "sample=moons model=logistic degree=3 tol=1e-8",
    "sample=moons model=logistic penalty=l1 C=0.1",
    f"{APPS} model=gaussian_nb",
    f"{APPS} model=kernel_nb select=rank selected=8",
    f"{APPS} model=multinomial_nb",
    f"{APPS} model=knn weights=distance",
    f"{APPS} model=svm",
    f"{APPS} model=svm kernel=linear inputs=axes",
    f"{VISIT} model=linear",
    f"{VISIT} model=linear alpha=3",
    f"{VISIT} model=linear alpha=0.01 penalty=l1",
    f"{VISIT} model=knn",
    "sample=curve model=linear degree=5",
    "sample=curve model=tree",
    f"{APPS} model=hierarchical",
    "sample=rings model=dbscan",
    f"{APPS} model=pca n_components=3",
    f"{ATTACKS} model=pca",
    f"{ATTACKS} model=knn",
    f"{ATTACKS} model=knn weights=distance",
]

SEEDED = [
    f"{APPS} model=tree max_depth=none",
    f"{APPS} model=forest n_estimators=40",
    f"{APPS} model=bagging n_estimators=10",
    f"{APPS} model=boosting n_estimators=5",
    f"{APPS} model=mlp epochs=30",
    f"{VISIT} model=forest n_estimators=30",
    "sample=curve model=mlp",
    "sample=curve model=linear bumps=6",
    f"{APPS} model=kmeans n_clusters=5",
    "sample=blobs model=gmm n_clusters=3",
    f"{APPS} model=autoencoder encoder_epochs=20",
    "sample=blobs points=150 model=tsne",
    f"{ATTACKS} model=isolation_forest",
    f"{ATTACKS} model=autoencoder encoder_epochs=5",
    f"{ATTACKS} model=kmeans",
]


def export(pcaplab, folder, settings, *files):
    folder.mkdir(exist_ok=True)
    pcaplab("export", "python", *files, "--output", folder / "python.zip", settings=settings)
    zipfile.ZipFile(folder / "python.zip").extractall(folder)
    return (folder / "experiment.py").read_text()


def app_score(pcaplab, settings, *files):
    """From `pcaplab run`, and not from the script's own comment."""
    results = json.loads(pcaplab("run", *files, settings=settings))
    if scores := results.get("validation"):
        return scores.get("on_logs", scores).get("r2", scores.get("accuracy"))
    if scores := results.get("projection"):
        return scores["training_kept"] or scores["trustworthiness"]
    if scores := results.get("clusters"):
        return scores["agreement"]["adjusted_rand"]
    return results["anomalies"]["auc"]


def python_score(folder, script, seed=0):
    (folder / "seeded.py").write_text(re.sub(r"(?m)^SEED = .*", f"SEED = {seed}", script))
    with warnings.catch_warnings(action="ignore"), pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return runpy.run_path("seeded.py")["score"]


@pytest.mark.parametrize("settings", DETERMINISTIC)
def test_a_deterministic_model_agrees_within_rounding(pcaplab, tmp_path, settings):
    script = export(pcaplab, tmp_path, settings)
    assert python_score(tmp_path, script) == pytest.approx(app_score(pcaplab, settings), abs=0.005)


@pytest.mark.parametrize("settings", SEEDED)
def test_a_seeded_model_agrees_within_the_spread_over_seeds(pcaplab, tmp_path, settings):
    script = export(pcaplab, tmp_path, settings)
    theirs = [python_score(tmp_path, script, seed) for seed in range(5)]
    ours = [app_score(pcaplab, f"{settings} seed={seed}") for seed in range(5)]
    spread = np.hypot(np.std(theirs, ddof=1), np.std(ours, ddof=1))
    assert abs(np.mean(theirs) - np.mean(ours)) <= 2 * spread + 0.005, (theirs, ours)


def test_every_model_is_covered(pcaplab):
    models = set(re.findall(r"`model=(\w+)`", pcaplab("settings")))
    assert models == {re.search(r"model=(\w+)", own)[1] for own in DETERMINISTIC + SEEDED}


def test_words_and_awkward_names_survive_and_the_notebook_is_the_script(pcaplab, tmp_path):
    draw = random.Random(0)
    words = {"spam": "win prize now call", "=ham": "lunch now home call"}
    lines = [
        f"{name},{' '.join(draw.choices(words[name].split(), k=2))} {row}x"
        for row in range(300)
        for name in [draw.choice(list(words))]
    ]
    table = tmp_path / "messages.csv"
    table.write_text('label,"a ""text""\'"\n' + "\n".join(lines))
    script = export(pcaplab, tmp_path, "", table)
    assert python_score(tmp_path, script) == pytest.approx(app_score(pcaplab, "", table))
    cells = json.loads((tmp_path / "experiment.ipynb").read_text())["cells"]
    assert "\n".join(cell["source"] for cell in cells).split() == script.split()


def test_a_line_agrees_on_a_category_that_training_never_had(pcaplab, tmp_path):
    draw = random.Random(0)
    kinds = [*draw.choices("aaaabc", k=300), *"defghijklmnop"]
    lines = [f"{kind},{kind in 'ab'},{ord(kind) + draw.random()}" for kind in kinds]
    table = tmp_path / "kinds.csv"
    table.write_text("kind,early,value\n" + "\n".join(lines))
    settings = "model=linear target=value"
    script = export(pcaplab, tmp_path, settings, table)
    assert python_score(tmp_path, script) == pytest.approx(app_score(pcaplab, settings, table))
