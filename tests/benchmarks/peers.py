"""Runs ONNX Runtime's quantizer or NNCF on a folder of .npz feeds, in a process of its own.

    peers.py SETTING MODEL SAMPLES OUTPUT

Needs numpy, onnx, onnxruntime and nncf.
"""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np

LAYERS = ["Conv", "Gemm", "MatMul"]


def feeds_in(folder, most=None):
    return [dict(np.load(file)) for file in sorted(Path(folder).glob("*.npz"))[:most]]


def with_onnx_runtime(model, feeds, output, method, operators=None, stride=None):
    """With a stride, the calibrator holds that many samples' activations at a time, and not all of them."""
    from onnxruntime import quantization as q

    class Reader(q.CalibrationDataReader):
        def __init__(self):
            self.set_range(0, len(feeds))

        def __len__(self):
            return len(feeds)

        def set_range(self, start_index, end_index):
            self.rest = iter(feeds[start_index:end_index])

        def get_next(self):
            return next(self.rest, None)

    options = {"WeightSymmetric": True} | ({"CalibStridedMinMax": stride} if stride else {})
    q.quantize_static(
        model,
        output,
        Reader(),
        op_types_to_quantize=operators,
        per_channel=True,
        activation_type=q.QuantType.QUInt8,
        weight_type=q.QuantType.QInt8,
        calibrate_method=q.CalibrationMethod[method],
        extra_options=options | ({"OpTypesToExcludeOutputQuantization": operators} if operators else {}),
    )


def with_nncf(model, feeds, output, preset, transformer=False):
    os.environ["NNCF_CI"] = "1"  # turns its usage reports off
    import nncf
    import onnx

    loaded = onnx.load(model)
    if loaded.opset_import[0].version < 13:
        loaded = onnx.version_converter.convert_version(loaded, 13)
    quantized = nncf.quantize(
        loaded,
        nncf.Dataset(feeds),
        subset_size=len(feeds),
        preset=nncf.QuantizationPreset(preset),
        model_type=nncf.ModelType.TRANSFORMER if transformer else None,
        # Its default halves the first layer's weight range, for CPUs without VNNI.
        advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.DISABLE),
    )
    onnx.save(quantized, output)


def with_dynamic_ranges(model, _feeds, output):
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(model, output, op_types_to_quantize=["MatMul", "Gather", "LSTM", "Attention"], per_channel=True)


def simplified(model, _feeds, output):
    """Old files list their weights as inputs too, which keeps the runtime from its fast kernels."""
    import onnx
    from onnxruntime.quantization.shape_inference import quant_pre_process

    loaded = onnx.load(model)
    weights = {tensor.name for tensor in loaded.graph.initializer}
    for value in [value for value in loaded.graph.input if value.name in weights]:
        loaded.graph.input.remove(value)
    loaded.ir_version = max(loaded.ir_version, 7)
    onnx.save(loaded, output)
    quant_pre_process(output, output, skip_symbolic_shape=True)


def upgraded(model, output):
    """Per-channel quantizers need opset 13."""
    import onnx

    loaded = onnx.load(model)
    if next(opset.version for opset in loaded.opset_import if opset.domain in ("", "ai.onnx")) >= 13:
        return model
    loaded.ir_version = max(loaded.ir_version, 7)
    onnx.save(onnx.version_converter.convert_version(loaded, 13), output + ".float.onnx")
    return output + ".float.onnx"


SETTINGS = {
    "ort-minmax": partial(with_onnx_runtime, method="MinMax", stride=8),
    "ort-minmax-layers": partial(with_onnx_runtime, method="MinMax", operators=LAYERS, stride=8),
    "ort-percentile-layers": partial(with_onnx_runtime, method="Percentile", operators=LAYERS, stride=1),
    "ort-percentile-default": partial(with_onnx_runtime, method="Percentile"),
    "nncf-mixed": partial(with_nncf, preset="mixed"),
    "nncf-transformer": partial(with_nncf, preset="mixed", transformer=True),
    "ort-dynamic": with_dynamic_ranges,
    "simplified": simplified,
}

if __name__ == "__main__":
    setting, source, samples, result = sys.argv[1:]
    SETTINGS[setting](upgraded(source, result), feeds_in(samples), result)
