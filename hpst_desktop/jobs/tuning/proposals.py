"""Propose trials with Optuna, in rounds.

A round's proposals follow from the seed and the scores of earlier rounds alone. So they do not depend on the number
of workers or on which finishes first, and a study resumes by being run again with the scores that it already has.
"""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState, create_trial

from hpst_desktop.jobs.options import TuneOptions
from hpst_desktop.jobs.tuning.space import Choice, Range, Space, Values, listing, size

_REPEATS_BEFORE_RANDOM = 5


class Proposer:
    def __init__(self, space: Space, options: TuneOptions) -> None:
        self._space, self._options = space, options
        self._distributions = {name: _distribution(values) for name, values in space.items()}
        self._told: list[FrozenTrial] = []
        self._seen: set[tuple[Any, ...]] = set()
        self.total = int(min(options.trials, size(space)))
        self.whole = size(space) <= options.trials

    def rounds(self) -> Iterator[list[Choice]]:
        """`tell` the scores of each round before taking the next. No choice comes twice."""
        if self.whole:
            lists = (listing(values) or () for values in self._space.values())
            yield [dict(zip(self._space, values, strict=True)) for values in itertools.product(*lists)]
            return
        for start in range(0, self.total, self._options.round_size):
            with _quiet():
                choices = self._propose(start, min(self._options.round_size, self.total - start))
            yield choices

    def tell(self, choice: Choice, score: float | None) -> None:
        params = {name: _primitive(choice[name]) for name in self._space}
        state = TrialState.FAIL if score is None else TrialState.COMPLETE
        self._told.append(create_trial(state=state, value=score, params=params, distributions=self._distributions))

    def study(self, sampler: optuna.samplers.BaseSampler | None = None) -> optuna.Study:
        with _quiet():
            direction = StudyDirection.MAXIMIZE if self._options.sign < 0 else StudyDirection.MINIMIZE
            study = optuna.create_study(sampler=sampler, direction=direction)
            study.add_trials(self._told)
        return study

    def _propose(self, start: int, count: int) -> list[Choice]:
        seed, choices, repeats = self._options.search_seed + start, list[Choice](), 0
        guided = optuna.samplers.TPESampler(seed=seed, n_startup_trials=8, constant_liar=True)
        study, blind = self.study(guided), optuna.samplers.RandomSampler(seed)
        while len(choices) < count:
            study.sampler = guided if repeats < _REPEATS_BEFORE_RANDOM else blind
            trial = study.ask(self._distributions)
            if (key := tuple(trial.params[name] for name in self._space)) in self._seen:
                study.tell(trial, state=TrialState.FAIL)
                repeats += 1
            else:
                self._seen.add(key)
                choices.append({name: _original(self._space[name], x) for name, x in trial.params.items()})
                repeats = 0
        return choices


def _distribution(values: Values) -> BaseDistribution:
    if not isinstance(values, Range):
        return CategoricalDistribution([_primitive(value) for value in values])
    if isinstance(values.low, int):
        return IntDistribution(values.low, int(values.high), values.log)
    return FloatDistribution(values.low, values.high, values.log)


def _primitive(value: Any) -> Any:
    """Optuna takes no tuples."""
    return repr(value) if isinstance(value, tuple) else value


def _original(values: Values, primitive: Any) -> Any:
    return primitive if isinstance(values, Range) else next(x for x in values if _primitive(x) == primitive)


@contextmanager
def _quiet() -> Iterator[None]:
    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)
