"""Work that several threads may ask for, done one time."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, MutableMapping
from contextlib import suppress
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

Value = TypeVar("Value")


class Once(Generic[Value]):
    """Remembers a value for each key. A failure is not remembered.

    With `newest`, it remembers so many, and the older ones for as long as they are in use.
    """

    def __init__(self, newest: int = 0) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._values: MutableMapping[Hashable, Value] = WeakValueDictionary() if newest else {}
        self._newest: deque[Value] = deque(maxlen=newest)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._locks.setdefault(key, threading.Lock()):
            with suppress(KeyError):
                return self._values[key]
            value = self._values[key] = make()
            self._newest.append(value)
            return value
