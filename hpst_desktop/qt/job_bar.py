"""The job that is running, in the status bar."""

import time

from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QProgressBar, QToolButton, QWidget

from hpst_desktop.qt.widgets import label, row
from hpst_desktop.workbench.jobs import Job, Jobs

_UNSEEN_SECONDS = 0.4  # quicker jobs would only flicker


class JobBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(visible=False)
        self._jobs = jobs
        self._job: Job | None = None
        self.text, self.bar = label(wrap=False), QProgressBar(textVisible=False, maximumWidth=140, maximumHeight=12)
        self.stop = QToolButton(text="Stop", autoRaise=True, clicked=lambda: self._job and jobs.stop(self._job))
        self.stop.setMaximumHeight(self.fontMetrics().height() + 4)
        self.setLayout(row(self.text, self.bar, self.stop))
        self._clock = QTimer(self, interval=150, timeout=self._refresh)
        jobs.changed.connect(lambda: self._clock.isActive() or self._clock.start())

    def _refresh(self) -> None:
        seen = [job for job in self._jobs.running if job.title and time.monotonic() - job.started > _UNSEEN_SECONDS]
        self._job = job = seen[-1] if seen else None
        self.setVisible(job is not None)
        if job:
            text = ": ".join(filter(None, [job.title, "stopping" if job.cancelled else job.update.stage]))
            self.text.setText(text[:80] + (f" (and {len(seen) - 1} more)" if seen[1:] else ""))
            self.bar.setRange(0, int(job.update.total))
            self.bar.setValue(int(job.update.done))
        if not self._jobs.running:
            self._clock.stop()
