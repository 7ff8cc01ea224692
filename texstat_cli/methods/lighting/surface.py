"""Gaussian-process surfaces through a grid of noisy blocks, as flexible as the evidence supports."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from texstat_cli.engine.arrays import Array, Shape, transform

# Kernel lengths, as shares of the field. The longest is all but a plane; the shortest follows a local shadow.
LENGTHS = (4.0, 1.2, 0.55, 0.3, 0.17, 0.11)
# Correlations of neighbouring blocks' noise: a coarse texture must not pass for a rough surface.
NOISE_CORRELATIONS = (0.0, 0.25, 0.55)
# Ratios of the surface's variance to the noise's.
SIGNAL_RATIOS = np.geomspace(1e-2, 1e9, 45)
# A surface, or a tie to another, is kept only if it raises the log marginal likelihood by this many nats.
EVIDENCE = 5.0
# A kernel's eigenvalues below this share of the largest are dropped.
RANK_CUT = 1e-7


@dataclass(frozen=True)
class Surface:
    """Values at the blocks and at the nodes, and the evidence that they are not constant."""

    blocks: Array
    nodes: Array
    evidence: float


@dataclass(frozen=True)
class Candidate:
    """One kernel under one noise model, diagonalised. `whiten` also takes out the constant."""

    whiten: Array
    log_determinant: float
    directions: Array
    strengths: Array
    to_weights: Array
    at_blocks: Array
    at_nodes: tuple[Array, ...]


class Smoother:
    """Factorises once for a layout of blocks, so that each later fit is a few matrix products."""

    def __init__(self, weights: Array, nodes: Shape) -> None:
        self.used, self.nodes = weights > 0, nodes
        self.weights = weights[self.used] / weights[self.used].sum()
        kernels = [
            [
                _features(count, size, length)
                for count, size in zip(weights.shape, nodes, strict=True)
            ]
            for length in LENGTHS
        ]
        self.candidates = []
        for correlation in NOISE_CORRELATIONS:
            whiten, log_determinant = self._whitening(correlation)
            for axes in kernels:
                features = _kronecker([at_blocks for at_blocks, _ in axes])
                white = whiten @ features[self.used.ravel()]
                strengths, mixes = np.linalg.eigh(white.T @ white)
                kept = strengths > 1e-13 * strengths[-1]
                strengths, mixes = strengths[kept], mixes[:, kept] / np.sqrt(strengths[kept])
                self.candidates.append(
                    Candidate(
                        whiten,
                        log_determinant,
                        white @ mixes,
                        strengths,
                        mixes,
                        features,
                        tuple(n for _, n in axes),
                    )
                )

    def _whitening(self, correlation: float) -> tuple[Array, float]:
        places = np.argwhere(self.used)
        noise = (
            correlation ** np.abs(places[:, None] - places).sum(2)
            / np.sqrt(np.outer(self.weights, self.weights))
            / len(places)
        )
        root = np.linalg.cholesky(noise)
        whiten = np.linalg.inv(root)
        constant = whiten.sum(1)
        whiten -= np.outer(constant, constant @ whiten) / (constant @ constant)
        return whiten, float(2 * np.log(np.diag(root)).sum() + np.log(constant @ constant))

    def constant(self, grid: Array) -> Surface:
        level = self.weights @ grid[self.used]
        return Surface(np.full(grid.shape, level), np.full(self.nodes, level), 0.0)

    def fit(self, grid: Array, follows: Surface | None = None) -> Surface:
        """`follows` is a surface that this one may be proportional to, as contrast is to brightness under a gain."""
        flat, free = self._best(grid)
        options = [
            self.constant(grid),
            Surface(free.blocks, free.nodes, free.evidence - flat - EVIDENCE),
        ]
        if follows is not None and follows.evidence > 0:
            guide = follows.blocks[self.used] - self.weights @ follows.blocks[self.used]
            slope = (self.weights * guide) @ grid[self.used] / (self.weights @ guide**2)
            rest = grid - slope * follows.blocks
            tied, both = self._best(rest)
            for part, evidence in (
                (self.constant(rest), tied - EVIDENCE),
                (both, both.evidence - 2 * EVIDENCE),
            ):
                options.append(
                    Surface(
                        part.blocks + slope * follows.blocks,
                        part.nodes + slope * follows.nodes,
                        evidence - flat,
                    )
                )
        return max(options, key=lambda surface: surface.evidence)

    def _best(self, grid: Array) -> tuple[float, Surface]:
        """The log marginal likelihood of no surface, and the best surface with its own."""
        values = grid[self.used] - self.weights @ grid[self.used]
        freedom, flat, scored = len(values) - 1, -np.inf, []
        for candidate in self.candidates:
            white = candidate.whiten @ values
            total, along = white @ white + 1e-300, white @ candidate.directions
            signal = np.outer(SIGNAL_RATIOS, candidate.strengths)
            left = np.maximum(total - (signal / (1 + signal)) @ along**2, 1e-14 * total)
            evidence = -0.5 * (
                freedom * np.log(left) + np.log1p(signal).sum(1) + candidate.log_determinant
            )
            flat = max(flat, -0.5 * (freedom * np.log(total) + candidate.log_determinant))
            best = signal[evidence.argmax()]
            scored.append((float(evidence.max()), candidate, along * best / (1 + best)))
        evidence, candidate, shrunk = max(scored, key=lambda entry: entry[0])
        weights = candidate.to_weights @ shrunk
        blocks = (candidate.at_blocks @ weights).reshape(grid.shape)
        nodes = transform(
            weights.reshape([axis.shape[1] for axis in candidate.at_nodes]), candidate.at_nodes
        )
        level = self.weights @ (grid - blocks)[self.used]
        return flat, Surface(blocks + level, nodes + level, evidence)


def _features(blocks: int, nodes: int, length: float) -> tuple[Array, Array]:
    """A square root of the kernel along one axis, at the blocks' centres and at the nodes."""
    centres = (np.arange(blocks) + 0.5) / blocks

    def kernel(positions: Array) -> Array:
        return np.asarray(np.exp(-0.5 * (np.subtract.outer(positions, centres) / length) ** 2))

    values, vectors = np.linalg.eigh(kernel(centres))
    kept = values > RANK_CUT * values[-1]
    mix = vectors[:, kept] / np.sqrt(values[kept])
    return kernel(centres) @ mix, kernel(np.linspace(0, 1, nodes)) @ mix


def _kronecker(matrices: list[Array]) -> Array:
    return functools.reduce(np.kron, matrices)
