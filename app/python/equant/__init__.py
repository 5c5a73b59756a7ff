"""Quantizes ONNX models, repairs what that breaks, and measures the result.

    result = equant.quantize("model.onnx", "int8.onnx", data=loader, preset="fast", max_drop=1)

Keywords are the options of the command line, with _ for -. `equant quantize --help` lists them.
"""

from collections.abc import Callable
from pathlib import Path

from ._call import Call, Data, File, Model, Option
from ._library import Error
from ._progress import Progress
from ._results import Comparison, LayerTime, Profile, Result, Statistics, TaskFigure

__all__ = [
    "Comparison",
    "Error",
    "LayerTime",
    "Profile",
    "Result",
    "Statistics",
    "TaskFigure",
    "collect",
    "compare",
    "profile",
    "quantize",
]


def quantize(
    model: Model,
    output: File,
    *,
    data: Data | None = None,
    eval_data: Data | None = None,
    evaluator: Callable[[str], float] | str | None = None,
    progress: Progress = True,
    **options: Option,
) -> Result:
    """Quantizes `model`, writes `output`, and measures that file. A missed goal is no error: see `goal_met`.

    `data` is a path, or any iterable of arrays, or of tuples or dicts of arrays. It is read once. `evaluator` is your
    own metric of a model's path, higher being better.
    """
    call = Call("quantize", [model], {**options, "output": output}, {"data": data, "eval_data": eval_data}, evaluator)
    return Result.of(call.run(progress), call, output)


def compare(
    float_model: Model,
    quantized_model: Model,
    *,
    data: Data,
    evaluator: Callable[[str], float] | str | None = None,
    progress: Progress = True,
    **options: Option,
) -> Comparison:
    """Measures a quantized model, of any tool, against its float model. `layers=True` adds each layer's error."""
    call = Call("compare", [float_model, quantized_model], options, {"data": data}, evaluator)
    return Comparison.of(call.run(progress), call, call.files[1])


def profile(model: Model, *, data: Data | None = None, progress: Progress = True, **options: Option) -> Profile:
    """Times each layer and each conversion of a float or a quantized model."""
    return Profile.of(Call("profile", [model], options, {"data": data}).run(progress))


def collect(
    model: Model, output: File, *, data: Data | None = None, progress: Progress = True, **options: Option
) -> Statistics:
    """Saves the statistics of some samples, for `quantize(..., statistics=[...])`. `shard=(k, n)` takes a part."""
    result = Call("collect", [model], {**options, "output": output}, {"data": data}).run(progress)
    return Statistics(Path(output), **result)
