"""A comparison of fixed variants on the same folds, with the choice made inside each outer fold.

`python -m train.search prompt|swift`. The lists below were fixed before any variant was run.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import tensorflow as tf
from astropy.io import fits
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.relations import fit_measured
from grbz_infer.catalogs import konus, read_catalog
from grbz_infer.distribution import Distribution
from grbz_infer.features import prepare_table
from grbz_infer.fields import UVOT_LIMITS, UVOT_MAGNITUDES
from grbz_infer.metrics import Outcomes, judge, resampled_figures
from train import simulation
from train.base_distribution import fit_base
from train.dataset import make_dataset
from train.declarations import DECLARATIONS, PROMPT
from train.lyman_break import caps
from train.networks import Recipe, initial_layers
from train.sample import GBM, KONUS_I, KONUS_II, SWIFT, read_sample
from train.sightings import read_table
from train.sources import DataFiles, data_folder
from train.stack import _fit_trend, assign_folds, burst_redshifts
from train.transforms import Scaling
from train.validation import Plan

VARIANTS = {
    "prompt": [
        "base",
        "swift rows",
        "pretrained",
        "resampled",
        "extra columns",
        "likelihood",
        "16 members",
    ],
    "swift": [
        "base",
        "no xrt",
        "colours",
        "weak decay",
        "colours, weak decay",
        "likelihood",
        "16 members",
    ],
}
NAME = sys.argv[1]
if sys.argv[2:] == ["combinations"]:
    # A second round for Swift: every combination of three switches, chosen by inner likelihood.
    VARIANTS[NAME] = [
        " ".join(filter(None, c)) or "base"
        for c in product(("", "no xrt"), ("", "colours"), ("", "likelihood"))
    ]
FILES = DataFiles(data_folder())
SAMPLE = read_sample(FILES.folder, (GBM, KONUS_I, KONUS_II, SWIFT))
DATA = make_dataset(DECLARATIONS[NAME], SAMPLE)
NAMES = DATA.declaration.intake.inputs
SPREAD = np.pi / np.sqrt(3)


def outputs(layers, x):
    h = tf.einsum("bi,nio->nbo", x, layers[0]) + layers[1]
    h = tf.matmul(tf.nn.relu(h), layers[2]) + layers[3]
    return tf.matmul(tf.nn.relu(h), layers[4]) + layers[5]


@tf.function(jit_compile=True)
def descend(layers, anchors, x, y, is_aux, weights, batches, decay, likelihood):
    """The second output is Swift's head, or the logarithm of the scale."""
    m, s = [tf.zeros_like(w) for w in layers], [tf.zeros_like(w) for w in layers]
    for step in tf.range(500):
        rows = batches[step]
        with tf.GradientTape() as tape:
            tape.watch(layers)
            out = outputs(layers, tf.gather(x, rows))
            miss = out[..., 0] + tf.gather(is_aux, rows) * out[..., 1] - tf.gather(y, rows)
            u = miss * SPREAD * tf.exp(-out[..., 1])
            nll = 1.8 * (out[..., 1] + u + 2 * tf.nn.softplus(-u))
            each = likelihood * nll + (1 - likelihood) * miss**2
            loss = tf.reduce_sum(tf.reduce_mean(tf.gather(weights, rows, axis=1) * each, axis=1))
            loss += decay * tf.add_n(
                [tf.reduce_sum((w - a) ** 2) for w, a in zip(layers[::2], anchors)]
            )
        g = tape.gradient(loss, layers)
        t = tf.cast(step + 1, tf.float32)
        rate = 0.01 * (1 + tf.cos(np.pi * t / 500)) * tf.sqrt(1 - 0.99**t) / (1 - 0.9**t)
        m = [0.9 * a + 0.1 * b for a, b in zip(m, g)]
        s = [0.99 * a + 0.01 * b**2 for a, b in zip(s, g)]
        layers = [w - rate * a / (tf.sqrt(b) + 1e-6) for w, a, b in zip(layers, m, s)]
    return layers


def train(start, anchors, x, y, is_aux, sees, p, decay, likelihood, rng):
    batches = rng.choice(len(p), (500, 128), p=p / p.sum()).astype(np.int32)
    weights = np.repeat(sees / sees[:, batches.ravel()].mean(1, keepdims=True), len(start[0]), 0)

    def f32(v):
        return tf.constant(np.asarray(v, np.float32))

    start, anchors = ([f32(np.tile(w, (len(sees), 1, 1))) for w in ws] for ws in (start, anchors))
    args = (*map(f32, (x, y, is_aux, weights)), tf.constant(batches), f32(decay), f32(likelihood))
    return [w.numpy() for w in descend(start, anchors, *args)]


def extra_columns():
    """log T50/T90, log of the 64 ms over the 1024 ms peak, and log hardness."""
    g = fits.getdata(FILES["gbm"])
    ratios = np.array(
        [g["T50"] / g["T90"], g["FLUX_64"] / g["FLUX_1024"], g["FLUENCE_BATSE"] / g["FLUENCE"]]
    )
    known = dict(zip(g["NAME"], ratios.T))
    for source, key in (("konus1_bursts", "GRB"), ("konus2_fluxes", "ID")):
        t = read_table(FILES[source], "z", "s")
        c = {h: konus.numbers(t, h) for h in ("T50", "T90", "Fp64", "Fp1024")}
        known |= zip(
            t[key].texts(),
            np.array([c["T50"] / c["T90"], c["Fp64"] / c["Fp1024"], c["T50"] * np.nan]).T,
        )
    return np.log([known[name] for name in DATA.sample.bursts.names])


def colours(x):
    seen, limits = (
        x[:, [NAMES.index(n) for n in names]] for names in (UVOT_MAGNITUDES, UVOT_LIMITS)
    )
    count = np.isfinite(seen).sum(1, keepdims=True)
    mean = np.nansum(seen, 1, keepdims=True) / np.where(count, count, np.nan)
    return np.nan_to_num(np.where(np.isfinite(seen), seen, limits) - mean) / 1.5


if NAME == "prompt":
    EXTRA = extra_columns()
    AUX = make_dataset(replace(PROMPT, instruments=(SWIFT,)), SAMPLE)
    ERRORS = np.nan_to_num(
        np.array(
            [
                DATA.sample.bursts.column(f"{n}_err") / abs(DATA.sample.bursts.column(n))
                for n in NAMES
            ]
        ).T
    )
    gbm = read_catalog(FILES["gbm"]).bursts
    prepared = prepare_table(gbm, PROMPT.intake)
    labelled = [name for label in SAMPLE.labels for name in label.names]
    OBSERVED = [NAMES.index(n) for n in ("t90", "fluence", "peak_photon_flux", "epeak")]
    UNLABELLED = np.log(prepared.matrix[prepared.ok & ~np.isin(gbm.names, labelled)][:, OBSERVED])
    UNLABELLED = UNLABELLED[np.isfinite(UNLABELLED).all(1)]


def pretrain(start, anchors, scaling, training, rng):
    """On a population with this fold's Yonetoku relation, reweighted to GBM's unlabelled bursts."""
    fit = fit_measured(
        DATA.sample.bursts.take(training), DATA.z[training], "yonetoku", RestFrame(), True
    ).fit
    table = simulation._triggered(50_000, rng, (float(fit.line(52.5)), fit.m, fit.sigma_ext))
    rows = rng.choice(len(table["t90"]), 6000)
    x, z = np.array([table[n][rows] for n in NAMES], np.float32).T, table["redshift"][rows]
    both = np.vstack([np.log(x[:, OBSERVED]), UNLABELLED])
    judge_ = make_pipeline(
        StandardScaler(), PolynomialFeatures(2), LogisticRegression(max_iter=300)
    )
    odds = np.exp(
        judge_.fit(both, np.arange(len(both)) >= len(x)).decision_function(both[: len(x)])
    )
    odds = np.minimum(odds, np.quantile(odds, 0.98))
    shown = np.array([np.isin(NAMES, case) for case in PROMPT.cases.values()])
    x = np.where(shown[rng.integers(len(shown), size=len(x))], x, np.float32("nan"))
    y = fit_base(rng.choice(z, 500, p=odds / odds.sum())).log_odds(z) / SPREAD
    return train(
        start,
        anchors,
        scaling(x).features.numpy(),
        y,
        0 * y,
        np.ones((1, len(y))),
        odds,
        0.003,
        0,
        rng,
    )


def fit_variant(variant, training, seed):
    """p(z) of the held-out rows, and the inner out-of-fold error that chooses among variants."""
    rng, n = np.random.default_rng(seed), len(training)
    recipe = Recipe(members=16 if variant == "16 members" else 4)
    redshifts = burst_redshifts(DATA, training)
    bases = [fit_base(redshifts, cap) for cap in (None, *caps(NAMES))]
    scaling = Scaling.fit(NAMES, DATA.inputs[training])
    views = DATA.views(rng)
    fold = np.full(n, -1)
    fold[training] = assign_folds(DATA.burst[training], 5, rng)
    fold_of = dict(zip(DATA.burst, fold))
    cases = len(DATA.declaration.cases)
    if variant == "resampled":
        noise = np.exp(rng.normal(size=(3, *views.shape)) * np.minimum(ERRORS, 1))
        views = np.concatenate([views, *(views * noise).astype(np.float32)])
    if "no xrt" in variant:
        views[..., [name.startswith("xrt") for name in NAMES]] = np.nan
    flat = views.reshape(-1, len(NAMES))
    x, hints, base, excess = (t.numpy() for t in scaling(flat))
    if "colours" in variant:
        x = np.hstack([x, colours(flat)])
    if variant == "extra columns":
        e = (EXTRA - np.nanmean(EXTRA[training], 0)) / np.nanstd(EXTRA[training], 0)
        e = np.concatenate([e if v == 0 or v >= cases else e * np.nan for v in range(len(views))])
        x = np.hstack([x, np.clip(np.nan_to_num(e), -4, 4), np.isfinite(e)]).astype(np.float32)
    base = base[:, 0].astype(int)
    z = np.where(training, DATA.z, 1.0)
    y = np.array([b.log_odds(z) for b in bases])[base, np.tile(np.arange(n), len(views))]
    p = (DATA.scorable(views) * training * DATA.weights).ravel()
    folds, is_aux, count = np.tile(fold, len(views)), np.zeros(len(y)), len(redshifts)
    if variant == "swift rows":
        usable = ~np.isin(AUX.burst, DATA.burst[~training])
        x = np.vstack([x, scaling(AUX.inputs).features.numpy()])
        is_aux = np.append(is_aux, np.ones(len(AUX.z)))
        x = np.hstack([x, is_aux[:, None]]).astype(np.float32)
        y = np.append(y, bases[0].log_odds(np.where(usable, AUX.z, 1.0)))
        p = np.append(p, usable * len(views))
        folds = np.append(folds, [fold_of.get(b, -1) for b in AUX.burst])
        count += usable.sum()

    start = initial_layers(x.shape[1], recipe, rng)
    start[4], start[5] = np.concatenate([start[4], 0 * start[4]], 2), np.tile(start[5], 2)
    anchors = [0 * start[0], 0 * start[2] + np.eye(16), 0 * start[4]]
    if variant == "pretrained":
        start = pretrain(start, anchors, scaling, training, rng)
        anchors = start[::2]
    decay = (8 if "weak decay" in variant else recipe.weight_decay) / count
    sees = folds != np.arange(6)[:, None]
    layers = train(
        start, anchors, x, y / SPREAD, is_aux, sees, p, decay, "likelihood" in variant, rng
    )

    out = (
        outputs(layers, x[: cases * n].astype(np.float32))
        .numpy()
        .reshape(6, recipe.members, cases * n, 2)
    )
    out = out[np.where(folds[: cases * n] < 0, 5, folds[: cases * n]), :, np.arange(cases * n)]
    mean, rows = out[..., 0].mean(1), np.flatnonzero(p[: cases * n])
    slope, intercept = _fit_trend(mean[rows], y[rows], p[rows])
    trend = slope * mean + intercept
    trend = np.clip(trend, trend[rows].min(), trend[rows].max())
    left = np.column_stack([y[rows] - trend[rows], abs(y[rows] - trend[rows])])
    inner_error = np.average(left[rows < n, 0] ** 2, weights=p[rows[rows < n]])
    overall = np.average(left, 0, p[rows])
    features = np.hstack(
        [out[..., 0], hints[: cases * n], *[out[..., 1]] * ("likelihood" in variant)]
    )
    forest = RandomForestRegressor(
        100,
        max_samples=len(redshifts),
        min_samples_leaf=round(0.15 * len(redshifts)),
        max_features=0.5,
        random_state=0,
    ).fit(features[rows], overall + 0.5 * (left - overall), p[rows])
    if sys.argv[2:]:
        own = rows[rows < n]
        shift, miss = forest.predict(features[own]).T
        u = (y[own] - trend[own] - shift) / (miss / np.log(4))
        inner_error = np.mean(np.log(miss) + u + 2 * np.logaddexp(0, -u))
    test = np.flatnonzero(~training)
    correction, miss = forest.predict(features[test]).T
    trust = np.exp(-0.5 * excess[test, 0] ** 2)
    predicted = Distribution(
        bases, trust * (trend[test] + correction), 1 + trust * (miss / np.log(4) - 1), base[test]
    )
    return judge(predicted, DATA.z[test], Distribution(bases, 0.0, 1.0), redshifts), inner_error


def main():
    plan, variants = Plan(), VARIANTS[NAME]
    scored = np.zeros((len(variants) + 1, len(Outcomes._fields), plan.repeats, len(DATA.z)))
    jobs = [
        (r, f, held) for r in range(plan.repeats) for f, held in enumerate(plan.splits(DATA, r))
    ]

    def run(job):
        repeat, fold, held = job
        fitted = [fit_variant(variant, ~held, [0, 1, repeat, fold]) for variant in variants]
        best = int(np.argmin([error for _, error in fitted]))
        scored[:, :, repeat, held] = [outcomes for outcomes, _ in [*fitted, fitted[best]]]
        return variants[best]

    with ThreadPoolExecutor(2) as pool:
        chosen = [run(jobs[0]), *pool.map(run, jobs[1:])]
    figures = [resampled_figures(Outcomes(*each), DATA.burst) for each in scored]
    for variant, own in zip([*variants, "chosen in folds"], figures):
        cells = [
            f"{key} {own[key][0]:.3f} ({(own[key] - figures[0][key])[0]:+.3f} +/- {np.nanstd((own[key] - figures[0][key])[1:]):.3f})"
            for key in ("r", "crps_skill", "high_z_in_top_fifth")
        ]
        print(
            f"{variant:<28}",
            *cells,
            f"cov {own['coverage68'][0]:.2f} {own['coverage90'][0]:.2f}",
            "chosen",
            chosen.count(variant),
        )


main()
