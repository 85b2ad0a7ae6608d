"""`hpst plugins` and its actions."""

from argparse import Namespace

from hpst_desktop.cli.printing import progress_bar
from hpst_desktop.extensions.managing import new_plugin, plugin_rows, switch_plugin
from hpst_desktop.host import host, load_plugin
from hpst_desktop.plugin.result import Result
from hpst_desktop.settings import plugin_folder


def listing(_: Namespace) -> Result:
    host().sync(host().discover())
    rows = [
        {
            "kind": type(record).__name__.lower(),
            "name": record.name,
            "plugin": plugin,
            "summary": " ".join([record.summary, *(x for x in getattr(record, "suffixes", ()) if x != "/")]),
        }
        for plugin, records in host().plugins.items()
        for record in records
    ]
    problems = [f"The plugin '{name}' did not load: {problem}" for name, problem in host().problems.items()]
    tables = {"plugins": sorted(rows, key=lambda row: row["kind"]), "origins": plugin_rows()}
    return Result({"folder": plugin_folder()}, tables=tables, notes=problems)


def new(arguments: Namespace) -> Result:
    path = new_plugin(arguments.name, arguments.package)
    first = "Install its folder with `pip install -e`, then try" if arguments.package else "Try"
    return Result({"wrote": path}, notes=[f"{first} `hpst analyze wake --using {arguments.name}`, or the window."])


def check(arguments: Namespace) -> Result:
    from hpst_desktop.extensions.checking import check_plugin

    host().sync(host().discover())
    is_file = arguments.name.endswith(".py") and arguments.name not in host().loaded
    name = load_plugin(arguments.name) if is_file else arguments.name
    with progress_bar() as progress:
        return check_plugin(name, arguments.example, progress)


def switch(arguments: Namespace, *, on: bool) -> Result:
    switch_plugin(arguments.name, on=on)
    return Result({arguments.name: "on" if on else "off"})
