"""Choosing each model's variables: the subset with the lowest AICc on that model's sample.

`suitability` is records by variables; `samples` is models by drawn records; a subset is a row of flags.
"""

import numpy as np

from fieldkit.hsi.arithmetic.curves import Flags, Floats, Integers

MOST_FOR_EXACT_SEARCH = 14
POPULATION, MUTATION_RATE, PATIENCE, MOST_GENERATIONS = 100, 0.05, 30, 100

_LOG_OF_ZERO = -1e6  # finite, so that a variable outside the subset adds 0 times this
_TIE = 1e-9
_CELLS_AT_ONCE = 200_000


def _logs(suitability: Floats) -> Floats:
    return np.log(suitability, out=np.where(suitability == 0, _LOG_OF_ZERO, 0.0), where=suitability > 0)


def geometric_means(suitability: Floats, subsets: Flags | Floats) -> Floats:
    """Equation 2, for each record and subset. A blank is skipped, and a subset with only blanks gives NaN."""
    members = np.asarray(subsets, dtype=float).T
    counts = ~np.isnan(suitability) @ members
    counts[counts == 0] = np.nan
    means: Floats = np.exp(_logs(suitability) @ members / counts)
    return means


def aicc(sse: Floats, records: int, variables: Integers) -> Floats:
    """Infinite for a subset that is empty, or too large for the sample."""
    spare = records - variables - 1
    penalty = 2 * variables + 2 * variables * (variables + 1) / np.maximum(spare, 1)
    value = records * np.log(np.maximum(sse, 1e-12) / records) + penalty
    return np.where((variables > 0) & (spare > 0), value, np.inf)


def choose_subsets(suitability: Floats, present: Flags, samples: Integers, random_state: np.random.Generator) -> Flags:
    if suitability.shape[1] <= MOST_FOR_EXACT_SEARCH:
        return exact_search(suitability, present, samples)
    return genetic_search(suitability, present, samples, random_state)


def exact_search(suitability: Floats, present: Flags, samples: Integers) -> Flags:
    """Try every subset. Ties go to fewer variables, then to the lowest bit mask."""
    from scipy.sparse import csr_array  # slow to import, and scoring has no need of it

    drawn, places = np.unique(samples, return_inverse=True)
    draws = np.array([np.bincount(row, minlength=len(drawn)) for row in places.reshape(samples.shape)], dtype=float)
    counts = csr_array(draws) if len(drawn) > 5 * samples.shape[1] else draws  # each model draws few of many records
    logs, truth, bits = _logs(suitability[drawn]), present[drawn, None], np.arange(suitability.shape[1])
    masks = np.arange(1, 2 ** len(bits))
    masks = masks[np.argsort(np.bitwise_count(masks), kind="stable")]
    best, lowest = np.zeros(len(samples), dtype=int), np.full(len(samples), np.inf)
    step = max(_CELLS_AT_ONCE // max(len(drawn), len(samples)), 32)
    for start in range(0, len(masks), step):
        chunk = masks[start : start + step]
        subsets = chunk >> bits[:, None] & 1
        sizes = subsets.sum(axis=0)
        # A record's error under a subset is the same in every model that drew it, so it is found once.
        values = aicc(counts @ _squared_errors(logs @ (subsets / sizes), truth), samples.shape[1], sizes)
        least = values.min(axis=1)
        better = least < lowest - _TIE
        best[better] = chunk[(values <= least[:, None] + _TIE).argmax(axis=1)][better]
        lowest[better] = least[better]
    return np.asarray(best[:, None] >> bits & 1, dtype=bool)


def _squared_errors(mean_logs: Floats, truth: Flags) -> Floats:
    """In place, since this is where a search spends its time."""
    np.maximum(mean_logs, -100, out=mean_logs)  # as good as 0, and exp is slow when it underflows
    np.exp(mean_logs, out=mean_logs)
    mean_logs -= truth
    return np.square(mean_logs, out=mean_logs)


def genetic_search(suitability: Floats, present: Flags, samples: Integers, random_state: np.random.Generator) -> Flags:
    """Evolve a population for each model, many models at once."""
    logs = _logs(suitability)
    batches = np.array_split(samples, -(-len(samples) // 50))
    return np.vstack([_evolve(logs[batch].transpose(0, 2, 1), present[batch], random_state) for batch in batches])


def _fitness(population: Flags, logs: Floats, truth: Flags) -> Floats:
    sizes = population.sum(axis=2)
    errors = _squared_errors(population / np.maximum(sizes, 1)[..., None] @ logs, truth[:, None])
    return aicc(errors.sum(axis=2), truth.shape[1], sizes)


def _evolve(logs: Floats, truth: Flags, random_state: np.random.Generator) -> Flags:
    models, variables, _ = logs.shape
    population = random_state.random((models, POPULATION, variables)) < 0.5
    population[:, 0] = np.arange(variables) == 0  # with a small sample, no random subset may be small enough
    fitness = _fitness(population, logs, truth)
    best = np.zeros((models, variables), dtype=bool)
    running, stalled = np.arange(models), np.zeros(models, dtype=int)
    for _ in range(MOST_GENERATIONS):
        rows, before = np.arange(len(running)), fitness.min(axis=1)
        chosen = rows[:, None], _tournament(fitness, random_state)
        children = _breed(population[chosen], random_state)
        population = np.concatenate([population[chosen], children], axis=1)
        fitness = np.concatenate([fitness[chosen], _fitness(children, logs, truth)], axis=1)
        best[running] = population[rows, _fittest(population, fitness)]
        stalled = np.where(fitness.min(axis=1) < before - _TIE, 0, stalled + 1)
        if not (going := stalled < PATIENCE).any():
            break
        running, stalled, population, fitness = running[going], stalled[going], population[going], fitness[going]
        logs, truth = logs[going], truth[going]
    return best


def _fittest(population: Flags, fitness: Floats) -> Integers:
    """With the tie rule of the exact search."""
    tied = fitness <= fitness.min(axis=1, keepdims=True) + _TIE
    sizes = np.where(tied, population.sum(axis=2), np.inf)
    masks = population @ 2.0 ** np.arange(population.shape[2])
    fittest: Integers = np.where(sizes == sizes.min(axis=1, keepdims=True), masks, np.inf).argmin(axis=1)
    return fittest


def _tournament(fitness: Floats, random_state: np.random.Generator) -> Integers:
    """Half of each population: its best, and the winners of random pairs."""
    one, other = random_state.integers(POPULATION, size=(2, len(fitness), POPULATION // 2))
    winners: Integers = np.where(
        np.take_along_axis(fitness, one, 1) <= np.take_along_axis(fitness, other, 1), one, other
    )
    winners[:, 0] = fitness.argmin(axis=1)
    return winners


def _breed(parents: Flags, random_state: np.random.Generator) -> Flags:
    mothers, fathers, variables = parents[:, ::2], parents[:, 1::2], parents.shape[2]
    head = np.arange(variables) < random_state.integers(1, max(variables, 2), (*mothers.shape[:2], 1))
    children = np.concatenate([np.where(head, mothers, fathers), np.where(head, fathers, mothers)], axis=1)
    mutated: Flags = children ^ (random_state.random(children.shape) < MUTATION_RATE)
    return mutated
