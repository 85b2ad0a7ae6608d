"""How the workbench tells its views that something has changed."""

from collections.abc import Callable
from typing import Any


class Event:
    def __init__(self) -> None:
        self._listeners: list[Callable[..., Any]] = []

    def connect(self, listener: Callable[..., Any]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: Any) -> None:
        for listener in self._listeners:
            listener(*arguments)
