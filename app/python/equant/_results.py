"""What the functions return. A figure that was not measured is None, and `snr_db` is then NaN."""

import html
import math
import shutil
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ._call import Call, File
from ._library import Error


@dataclass(frozen=True)
class TaskFigure:
    """The one figure that stands for a model, such as mAP, with the 95% interval of its change."""

    name: str | None
    metric: str
    float_value: float | None
    quantized_value: float | None
    interval: list[float] | None
    labelled: bool

    @classmethod
    def of(cls, task: dict[str, Any]) -> Self:
        return cls(*(task[key] for key in ("name", "metric", "float", "quantized", "interval", "labelled")))


@dataclass(frozen=True)
class Comparison:
    """A quantized model, measured against its float model. `report` is what the command line gives as JSON."""

    samples: int
    snr_db: float
    float_top1_percent: float | None
    top1_percent: float | None
    agreement_percent: float | None
    task: TaskFigure | None
    float_bytes: int
    bytes: int
    float_ms: float | None
    ms: float | None
    simulated: bool
    goal_met: bool | None
    warnings: list[str]
    report: dict[str, Any] = field(repr=False)
    html: str | None = field(repr=False)
    _call: Call = field(repr=False, compare=False)
    _quantized: Path = field(repr=False)

    @classmethod
    def of(cls, result: dict[str, Any], call: Call, quantized: File) -> Self:
        result["snr_db"] = math.nan if result["snr_db"] is None else result["snr_db"]
        result["task"] = result["task"] and TaskFigure.of(result["task"])
        if "files" in result:
            result["files"] = [Path(file) for file in result["files"]]
        return cls(**result, _call=call, _quantized=Path(quantized).absolute())

    def open_in_studio(self, studio: File = "equant-studio") -> subprocess.Popen[str]:
        """Opens both models side by side, on the same samples. The studio is installed apart from this module."""
        program = shutil.which(studio)
        if program is None:
            raise Error(f"'{studio}' was not found. Install Equant's .deb, or give the studio's path.", "no-studio")
        window = subprocess.Popen([program, self._call.files[0], self._quantized, self._call.recipe], text=True)
        # The samples must outlast this result while the window is open.
        threading.Thread(target=lambda _: window.wait(), args=[self._call], daemon=True).start()
        return window

    def _repr_html_(self) -> str | None:
        # The frame keeps the report's styles out of the notebook.
        style = "width: 100%; height: 640px; border: 0"
        return self.html and f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


@dataclass(frozen=True)
class Result(Comparison):
    """Also the files written, the model first, and how to load them."""

    files: list[Path]
    usage: str


@dataclass(frozen=True)
class LayerTime:
    node: str
    op: str
    ms: float


@dataclass(frozen=True)
class Profile:
    total_ms: float
    layers: list[LayerTime]
    report: dict[str, Any] = field(repr=False)

    @classmethod
    def of(cls, report: dict[str, Any]) -> Self:
        return cls(
            report["totalMs"], [LayerTime(row["node"], row["op"], row["ms"]) for row in report["layers"]], report
        )


@dataclass(frozen=True)
class Statistics:
    file: Path
    tensors: int
    samples: int
    warnings: list[str]

    def __fspath__(self) -> str:
        return str(self.file)
