"""The paper's Figure 1, for any flow."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.plugin.result import Result
from hpst_desktop.scenes.colours import TWO_TONES
from hpst_desktop.scenes.framing import region_of_interest
from hpst_desktop.scenes.scales import colouring_of

_MOST_DOTS = 60_000


def physics_figure(analysis: Result) -> bytes:
    """Histograms of two components and the speed; maps of speed and Bernoulli; the share above the threshold."""
    assert analysis.flow
    flow, figure = analysis.flow, Figure((13, 7), dpi=100, layout="constrained")
    top, bottom = figure.subplots(2, 3)
    unit = f" [{flow.units.velocity}]" if flow.units.velocity else ""
    names = [dict(zip("xyz", "uvw", strict=True))[axis] for axis in (flow.frame.axis_names or "xy")[:2]]
    for axes, name, values in zip(top, [*names, "speed"], [*flow.local_velocity.T[:2], flow.speed], strict=True):
        _histogram(axes, values[flow.valid], name + unit)
    top[2].axvline(analysis["threshold"], color=TWO_TONES[1], label="adaptive threshold")
    top[2].legend()

    _map(bottom[0], analysis, flow, "speed")
    if "bernoulli" in analysis.fields:
        _map(bottom[1], analysis, flow, "bernoulli")
    else:
        bottom[1].set_axis_off()
        bottom[1].text(0.5, 0.5, "No Bernoulli invariant:\npressure or density is not known.", ha="center")
    share = analysis["share_above_threshold"]
    bottom[2].pie([1 - share, share], labels=[f"below: {1 - share:.1%}", f"above: {share:.1%}"], colors=TWO_TONES)
    bottom[2].set_title(f"Samples above {analysis['threshold']:.4g}{unit}")
    figure.savefig(file := io.BytesIO(), format="png")
    return file.getvalue()


def _histogram(axes: Any, values: Array, label: str) -> None:
    low, high = np.percentile(values, [0.2, 99.8])
    margin = 1e-6 * max(abs(low), abs(high)) or 0.5
    axes.hist(values, bins=60, range=(low - margin, high + margin), color="#4263eb")
    axes.set(xlabel=label, ylabel="samples")


def _map(axes: Any, analysis: Result, flow: Flow, field: str) -> None:
    colouring, rows = colouring_of(analysis, field), np.flatnonzero(flow.valid)
    rows = rows[:: 1 + len(rows) // _MOST_DOTS]
    low, high = colouring.limits
    x, y = flow.frame.to_local(flow.positions[rows], 2).T
    size = np.clip(40_000 / len(rows), 1, 30)
    dots = axes.scatter(
        x, y, size, colouring.values[rows], marker="s", cmap=colouring.colours, vmin=low, vmax=high, linewidths=0
    )
    first, last = region_of_interest(flow, flow.frame.axes)
    if (first[:2] < last[:2]).all():
        axes.set(xlim=(first[0], last[0]), ylim=(first[1], last[1]))
        axes.set_box_aspect(np.clip((last[1] - first[1]) / (last[0] - first[0]), 0.2, 1.5))
    axes.set_title(colouring.title)
    axes.figure.colorbar(dots, orientation="horizontal", shrink=0.8)
