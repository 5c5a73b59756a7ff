"""Runs a usage line in the working directory, then the model that it has made, and saves the results as answers.npz.

    usage_lines.py TARGET USAGE FEEDS

Needs numpy, and from PyPI openvino; MNN; ncnn and pnnx; onnxruntime-qnn; or rknn-toolkit2. ncnn2int8 is built from
ncnn's source, and must be on the PATH. The models have one input.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np


def load_openvino(usage):
    import openvino

    names = {"openvino": openvino}
    exec(usage, names)
    return lambda x: list(names["model"](x).values())


def load_qnn(usage):
    import onnxruntime
    import onnxruntime_qnn

    names = {"onnxruntime": onnxruntime, "onnxruntime_qnn": onnxruntime_qnn}
    exec(usage, names)
    session = names["session"]
    # ONNX Runtime falls back to the CPU without a word.
    assert "QNNExecutionProvider" in session.get_providers()
    return lambda x: session.run(None, {session.get_inputs()[0].name: x})


def load_rknn(usage):
    from rknn.api import RKNN

    names = {"RKNN": RKNN}
    exec(usage, names)
    assert names["rknn"].init_runtime() == 0
    return lambda x: names["rknn"].inference([x], data_format="nchw")


def load_mnn(usage):
    import MNN

    # The package's own mnnconvert installs a logging client and reports its use, so this calls the converter directly.
    converter = Path("MNNConvert")
    converter.write_text(f"#!{sys.executable}\nimport sys, _tools\n_tools.mnnconvert(sys.argv)\n")
    converter.chmod(0o755)
    subprocess.run(usage, shell=True, check=True, env=os.environ | {"PATH": f".:{os.environ['PATH']}"})
    network = MNN.nn.load_module_from_file("model.mnn", [], [])

    def run(x):
        results = network.onForward([MNN.expr.const(x, list(x.shape), MNN.expr.NCHW)])
        return [np.array(MNN.expr.convert(result, MNN.expr.NCHW).read()) for result in results]

    return run


def load_ncnn(usage):
    import ncnn

    subprocess.run(usage, shell=True, check=True)
    network = ncnn.Net()
    network.opt.num_threads = 1
    assert network.load_param("int8.param") == 0 and network.load_model("int8.bin") == 0

    def run(x):
        with network.create_extractor() as extractor:
            extractor.input("in0", ncnn.Mat(x[0]).clone())
            return [np.array(extractor.extract(name)[1]) for name in sorted(network.output_names())]

    return run


def main(target, usage, feeds):
    run = globals()[f"load_{target}"](usage)
    answers = [run(next(iter(np.load(file).values()))) for file in sorted(Path(feeds).glob("*.npz"))]
    np.savez("answers.npz", *map(np.stack, zip(*answers, strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
