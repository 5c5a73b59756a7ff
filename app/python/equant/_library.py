"""The C functions of Equant's library. ctypes releases the GIL during each of them."""

import ctypes
import functools
import json
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from pathlib import Path
from typing import Any

PARAMETERS: dict[str, list[type[Any]]] = {
    "equantStart": [c_void_p, c_char_p],
    "equantFeed": [c_void_p, c_char_p, c_char_p, c_char_p, c_size_t],
    "equantRun": [c_void_p],
    "equantWait": [c_void_p, c_double],
    "equantAnswer": [c_void_p, c_double],
    "equantEnd": [c_void_p],
}


class Error(Exception):
    """The one exception of this module. Its text names the file, the problem and the remedy, and `code` the kind."""

    __module__ = "equant"

    def __init__(self, text: str, code: str = "") -> None:
        super().__init__(text)
        self.code = code


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(next((Path(__file__).parent / "lib").glob("*equant_python.*"))))
    for name, parameters in PARAMETERS.items():
        function = getattr(loaded, name)
        function.argtypes, function.restype = parameters, c_char_p
    return loaded


def send(name: str, *arguments: object) -> dict[str, Any]:
    event: dict[str, Any] = json.loads(getattr(library(), name)(*arguments))
    if event["event"] == "failure":
        raise Error(event["text"], event["code"])
    return event
