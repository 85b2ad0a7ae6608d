"""The hooks. Each only lists records, so that finding plugins imports nothing heavy."""

from collections.abc import Iterable

import pluggy

from hpst_desktop.plugin.records import Analysis, DesignModel, Model, Reader, Sample, Tool, Writer

hookspec = pluggy.HookspecMarker("hpst")
hookimpl = pluggy.HookimplMarker("hpst")


@hookspec
def hpst_readers() -> Iterable[Reader]:
    """List the file formats that the plugin opens."""
    return ()


@hookspec
def hpst_samples() -> Iterable[Sample]:
    """List the flows that the plugin offers by name."""
    return ()


@hookspec
def hpst_analyses() -> Iterable[Analysis]:
    """List the analyses of a flow."""
    return ()


@hookspec
def hpst_models() -> Iterable[Model]:
    """List the models that can be fitted to a flow."""
    return ()


@hookspec
def hpst_design_models() -> Iterable[DesignModel]:
    """List the models that can be fitted to a table of cases."""
    return ()


@hookspec
def hpst_writers() -> Iterable[Writer]:
    """List the file formats that the plugin writes."""
    return ()


@hookspec
def hpst_tools() -> Iterable[Tool]:
    """List the commands that need no flow."""
    return ()
