"""Fit a small network to labelled pictures, and measure it on those that it did not see."""

import warnings
from typing import NamedTuple

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.rows import spans

HIDDEN = 32
ROUNDS = 30
BATCH = 800
PENALTY = 0.1
LEARNING_RATE = 0.02
# So many pixels go through the network at a time, and stay in the processor's cache.
CHUNK = 2**9


class Network(NamedTuple):
    """One hidden layer of rectifiers, as plain arrays. Features and classes are in rows."""

    weights: tuple[Array, Array]
    biases: tuple[Array, Array]

    def scores(self, features: Array) -> Array:
        """Give each class's log chance at each pixel, but for a constant."""
        hidden = self.weights[0] @ features
        hidden += self.biases[0]
        return np.asarray(self.weights[1] @ np.maximum(hidden, 0, out=hidden) + self.biases[1])

    def chances(self, features: Array) -> Array:
        """Give each class's chance at each pixel."""
        scores = self.scores(features)
        odds = np.exp(scores - scores.max(0))
        return np.asarray(odds / odds.sum(0))

    def classes(self, features: Array) -> Array:
        """Give each pixel's likeliest class."""
        chunks = (features[:, start:stop] for start, stop in spans(features.shape[1], CHUNK))
        return np.concatenate([self.scores(chunk).argmax(0) for chunk in chunks])


def fit_network(features: Array, classes: Array, count: int) -> Network:
    """Fit scikit-learn's perceptron, with a fixed seed, to classes from 0 to `count`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    centre = features.mean(1, keepdims=True)
    spread = features.std(1, keepdims=True) + 1e-6
    model = MLPClassifier(
        (HIDDEN,),
        alpha=PENALTY,
        batch_size=min(BATCH, len(classes)),
        learning_rate_init=LEARNING_RATE,
        max_iter=ROUNDS,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(((features - centre) / spread).T, classes)
    first = model.coefs_[0].T / spread.T
    # Of two classes only the second has a score, and a class that was not seen has none.
    scored = model.classes_[-model.n_outputs_ :]
    second = np.zeros((count, HIDDEN), np.float32)
    second[scored] = model.coefs_[1].T
    bias = np.where(np.isin(np.arange(count), model.classes_), 0, -1e3).astype(np.float32)
    bias[scored] = model.intercepts_[1]
    return Network((first, second), (model.intercepts_[0][:, None] - first @ centre, bias[:, None]))
