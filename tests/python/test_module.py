"""The Python module, as a wheel holds it, on the demo's model."""

import _thread
import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import tracemalloc
import unittest
from pathlib import Path

import equant
import numpy as np
from distributed import Client, LocalCluster

MODEL = Path(__file__).resolve().parents[2] / "resources/demo/fashion-mobile.onnx"
IMAGES = np.random.default_rng(0).random((40, 1, 28, 28), np.float32)
QUICK = {"preset": "fast", "activations": "int8", "progress": False}


def batches(size=16):
    return (IMAGES[start : start + size] for start in range(0, len(IMAGES), size))


class ModuleTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.images, self.output = self.folder / "images.npy", self.folder / "out.onnx"
        np.save(self.images, IMAGES)

    def quantized(self, data, model=MODEL, **options):
        return equant.quantize(model, self.output, data=data, **QUICK | options)

    def failure(self, *arguments, **options):
        with self.assertRaises(equant.Error) as caught:
            self.quantized(*arguments, **options)
        self.assertFalse(self.output.exists())
        return caught.exception

    def test_a_data_set_and_bfloat16_tensors_are_data(self):
        class Tensor:
            dtype = "torch.bfloat16"

            def __init__(self, values):
                self.float = lambda: values

        class Dataset(list):
            shape, features = (len(IMAGES), 1), ("image",)

        expected = self.quantized(IMAGES).snr_db
        self.assertEqual(self.quantized(Dataset({"image": Tensor(image)} for image in IMAGES)).snr_db, expected)

    def test_every_form_of_data_gives_the_file_of_the_command_line(self):
        expected, report = self.folder / "expected.onnx", self.folder / "report.json"
        flags = ["--data", self.images, "--preset", "fast", "--per-tensor", "-o", expected, "--report", report]
        flags += ["--activations", "int8"]
        subprocess.run([sys.executable, "-m", "equant", "quantize", MODEL, *flags], check=True, capture_output=True)
        forms = {
            "path": self.images,
            "generator": batches(),
            "one array": IMAGES,
            "single samples": list(IMAGES),
            "float64 without channels": (batch[:, 0].astype(np.float64) for batch in batches()),
            "dicts with more in them": ({"file": ["a"] * len(batch), "pixels": batch} for batch in batches(7)),
        }
        for name, data in forms.items():
            with self.subTest(name):
                result = self.quantized(data, per_tensor=True)
                self.assertEqual((result.samples, result.files), (10, [self.output]))
                self.assertEqual(self.output.read_bytes(), expected.read_bytes())
                written = json.loads(report.read_text())["evaluation"]["accuracy"]["outputs"][0]["snrDb"]
                self.assertAlmostEqual(result.snr_db, written, 3)

    def test_a_second_array_gives_the_classes(self):
        # One image is given ten times, with each class once, so exactly one is right.
        result = self.quantized(batches(), eval_data=[(IMAGES[:1].repeat(10, 0), np.arange(10))])
        self.assertEqual((result.samples, result.float_top1_percent, result.task.labelled), (10, 10, True))

    def test_a_model_may_be_a_message(self):
        class Message:
            SerializeToString = MODEL.read_bytes

        self.assertEqual(self.quantized(self.images, Message()).float_bytes, MODEL.stat().st_size)

    def test_a_generator_is_not_held_in_memory(self):
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        equant.collect(MODEL, self.folder / "all.stats", data=(IMAGES + i for i in range(20)), progress=False)
        self.assertLess(tracemalloc.get_traced_memory()[1], 10 * IMAGES.nbytes)

    def test_keywords_become_flags(self):
        options = {"smooth": False, "samples": 9, "min_snr": 500, "timing_shape": {"image": (2, 1, 28, 28)}}
        result = self.quantized(self.images, time_limit=1, **options)
        self.assertEqual((result.samples, result.goal_met), (31, False))
        self.assertFalse(result.report["recipe"]["steps"]["smooth"])
        self.assertEqual(result.report["evaluation"]["latency"]["shapes"], "image 2x1x28x28")

    def test_the_evaluator_runs_on_the_calling_thread(self):
        threads = set()

        def size_of(model):
            threads.add(threading.get_ident())
            return -os.path.getsize(model)

        task = self.quantized(self.images, evaluator=size_of).task
        self.assertEqual((task.float_value, task.quantized_value), (-MODEL.stat().st_size, -self.output.stat().st_size))
        self.assertEqual(threads, {threading.get_ident()})

    def test_all_failures_are_of_one_type(self):
        self.assertIn("max_drop", str(self.failure(self.images, max_dorp=1)))
        self.assertEqual(self.failure(self.images, preset="quick").code, "wrong-usage")
        self.assertEqual(self.failure(None).code, "wrong-usage")
        self.assertEqual(self.failure(self.images, self.images).code, "not-onnx")
        self.assertEqual(self.failure(iter([])).code, "no-samples")
        self.assertIn("Batch 2", str(self.failure([IMAGES, IMAGES[..., :5]])))
        self.assertIsInstance(self.failure(1 / 0 for _ in IMAGES).__cause__, ZeroDivisionError)
        error = self.failure(self.images, evaluator=lambda model: 1 / 0)
        self.assertIsInstance(error.__cause__, ZeroDivisionError)
        self.assertEqual(pickle.loads(pickle.dumps(error)).code, "evaluator-failed")

    def test_another_thread_runs_meanwhile_and_can_interrupt(self):
        working = threading.Event()
        threading.Thread(target=lambda: working.wait() and _thread.interrupt_main(), daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            self.quantized(self.images, preset="best", weights="int4", progress=lambda *_: working.set())
        self.assertEqual(os.listdir(self.folder), ["images.npy"])

    def test_a_result_is_compared_profiled_and_shown(self):
        result = self.quantized(batches(), eval_data=batches())
        self.assertIn("&lt;table", result._repr_html_())
        comparison = equant.compare(MODEL, self.output, data=batches(), layers=True, progress=False)
        self.assertAlmostEqual(comparison.snr_db, result.snr_db, 3)
        timed = {layer.node for layer in equant.profile(self.output, progress=False).layers if layer.ms > 0}
        self.assertTrue(timed & {layer["node"] for layer in comparison.report["layers"]})

        studio = self.folder / "studio"
        studio.write_text(f'#!/bin/sh\ncmp "$1" "{MODEL}" && cmp "$2" "{self.output}" && grep -q fast "$3"\n')
        studio.chmod(0o755)
        self.assertEqual(result.open_in_studio(studio).wait(), 0)

    def test_shards_from_a_dask_cluster_add_up_to_one_pass(self):
        cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        with cluster, Client(cluster) as client:
            options = {"data": self.images, "progress": False}
            jobs = [
                client.submit(equant.collect, MODEL, self.folder / f"{k}.stats", shard=(k, 3), **options)
                for k in (1, 2, 3)
            ]
            parts = client.gather(jobs)
        self.assertEqual([part.samples for part in parts], [14, 13, 13])
        self.quantized(self.images, calibrator="minmax", eval_data=IMAGES[:2])
        expected = self.output.read_bytes()
        self.quantized(IMAGES[:2], calibrator="minmax", statistics=parts)
        self.assertEqual(self.output.read_bytes(), expected)
