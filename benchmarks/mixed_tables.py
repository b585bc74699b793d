"""Tables with known groups, or with none, for clustering's benchmark and tests."""

import numpy as np
from sklearn import datasets

from sparsegui.descriptors.samples import Samples


def samples_of(numbers, categories=()):
    """`categories` are columns of codes, with -1 where one is missing."""
    columns = {f"number {at}": each for at, each in enumerate(np.transpose(numbers))}
    for at, codes in enumerate(categories):
        columns |= {f"kind {at}={code}": codes == code for code in range(codes.max() + 1)}
    return Samples.of(np.array([*columns.values()], float).T, [*columns])


def mixed(seed, count, rows=400, apart=5.0, numbers=4, telling=2, idle=2, missing=0.05):
    """Groups of unequal size whose centres are at least `apart` deviations from each other.

    One number is log-normal. `telling` categories follow the group in 4 rows of 5; `idle` ones, a
    year and a further number do not.
    """
    random = np.random.default_rng(seed)
    truths = random.choice(count, rows, p=random.dirichlet(np.full(count, 12)))
    centres = random.normal(size=(count, numbers))
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(count, 1)]
    values = centres[truths] * apart / gaps.min(initial=9) + random.normal(size=(rows, numbers))
    values = values @ (np.eye(numbers) + 0.3 * random.normal(size=(numbers, numbers)))
    values[:, 0] = np.exp(values[:, 0] / values[:, 0].std())
    values = np.c_[values, random.normal(size=rows), random.integers(2019, 2022, rows)]
    values[:, :-1] *= 10.0 ** random.integers(-2, 4, numbers + 1)
    values[random.random(values.shape) < missing] = np.nan
    kinds = [
        np.where(random.random(rows) < 0.8, truths, random.integers(0, max(count, 2), rows))
        for _ in range(telling if count > 1 else 0)
    ] + [random.integers(0, 2 + at, rows) for at in range(idle)]
    kinds = [np.where(random.random(rows) < missing, -1, each) for each in kinds]
    return samples_of(values, kinds), truths


def bundled(name):
    values, truths = getattr(datasets, f"load_{name}")(return_X_y=True)
    return samples_of(values), truths


def moons(seed=0):
    values, truths = datasets.make_moons(400, noise=0.06, random_state=seed)
    return samples_of(values), truths


def formless(seed, shape, rows=400, width=4):
    """One cloud: `normal`, `uniform` or `lognormal`."""
    return samples_of(getattr(np.random.default_rng(seed), shape)(size=(rows, width)))
