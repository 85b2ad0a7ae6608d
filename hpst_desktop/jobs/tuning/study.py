"""The course of a study: trials on validation samples, then one winner on the test samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hpst_desktop.errors import HpstError
from hpst_desktop.jobs.options import TuneOptions
from hpst_desktop.jobs.tuning.fits import Fits, Scores
from hpst_desktop.jobs.tuning.scoring import Fit
from hpst_desktop.jobs.tuning.space import SEED, Choice

if TYPE_CHECKING:
    from hpst_desktop.jobs.tuning.proposals import Proposer


@dataclass(frozen=True)
class Trial:
    number: int  # 0 is the untuned model
    choice: Choice
    scores: Scores


@dataclass
class Study:
    fits: Fits
    proposer: "Proposer"
    base: Mapping[str, Any]  # all the options of the untuned model
    options: TuneOptions
    untuned_competes: bool
    choices: list[Choice] = field(default_factory=lambda: [{}])
    tested: dict[str, Scores] = field(default_factory=dict)

    def run(self) -> None:
        seeds = self.options.seeds
        self.fits.total = (self.proposer.total + 1) * seeds
        for choices in self.proposer.rounds():
            ready = [*([{}] if len(self.choices) == 1 else []), *choices]
            self.choices += choices
            self.fits.pool.expect(len(ready) * seeds)
            self.fits.do((fit for choice in ready for fit in self._validation(choice)), "Tuning")
            for choice in choices:
                scores = self.fits.scores(self._validation(choice))
                self.proposer.tell(choice, scores.mean(self.options.metric) if scores else None)
            if all(trial.scores.error for trial in self.trials()):
                break
        # The winner is fixed here, before any test score exists.
        best, untuned = self.ranked()[0], next(self.trials())
        finals = {"tuned": self._test(best.choice, keep=True)}
        if not untuned.scores.error:
            finals["untuned"] = self._test({}, keep=False)
        self.fits.total = len(self.fits.met) + self.fits.count([fit for fits in finals.values() for fit in fits])
        self.fits.do((fit for fits in finals.values() for fit in fits), "Testing")
        self.tested = {name: scores for name, fits in finals.items() if (scores := self.fits.scores(fits))}

    def trials(self) -> Iterator[Trial]:
        """Those that have run with every seed."""
        for number, choice in enumerate(self.choices):
            if scores := self.fits.scores(self._validation(choice)):
                yield Trial(number, choice, scores)

    def ranked(self) -> list[Trial]:
        """The trials that may win, best first by their validation scores. A tie goes to the earlier."""
        metric, sign = self.options.metric, self.options.sign
        entered = [trial for trial in self.trials() if trial.number or self.untuned_competes]
        scored = [(sign * mean, x.number, x) for x in entered if (mean := x.scores.mean(metric)) is not None]
        if entered and not scored:
            cause = entered[0].scores.error or f"{metric} is not defined for this flow"
            raise HpstError(f"no trial has a score: {cause}")
        return [trial for *_, trial in sorted(scored)]

    def _validation(self, choice: Choice) -> list[Fit]:
        return [Fit(options, fold) for fold, options in enumerate(self._seeded(choice))]

    def _test(self, choice: Choice, *, keep: bool) -> list[Fit]:
        """The model that is kept is the first seed's, and not the one that tests best."""
        return [Fit(options, None, keep and not index) for index, options in enumerate(self._seeded(choice))]

    def _seeded(self, choice: Choice) -> Sequence[Choice]:
        options = {**self.base, **choice}
        if SEED not in options or not isinstance(first := options[SEED] or 0, int):
            return [options] * self.options.seeds
        return [options | {SEED: first + index} for index in range(self.options.seeds)]
