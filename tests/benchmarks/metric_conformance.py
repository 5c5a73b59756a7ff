"""Compares the tasks' metrics with their usual judges', on 240 generated samples each.

    metric_conformance.py EQUANT MODELS WORK [CASE...]

MODELS holds folders from Optimum: ner (dslim/bert-base-NER), qa (distilbert-base-cased-distilled-squad),
rank (ms-marco-MiniLM-L6-v2) and t5 (t5-small). The data files stay in WORK.
It needs transformers, onnxruntime, seqeval, pytrec_eval, sacrebleu, rouge-score and pycocotools.
"""

import contextlib
import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytrec_eval
import sacrebleu
import seqeval.metrics
import torch
import transformers
from PIL import Image
from pycocotools import coco, cocoeval, mask
from rouge_score import rouge_scorer
from transformers.data.metrics import squad_metrics

COUNT = 240
PEOPLE = ["Marie Curie", "Nikola Tesla", "Washington", "Ada Lovelace", "Jordan", "Alan Turing", "Victoria", "Ford"]
PLACES = ["Paris", "New York", "Jordan", "Lake Victoria", "Kyoto", "Reading", "Nice", "Buenos Aires", "Turkey"]
FIRMS = ["Siemens", "Ford", "United Nations", "Apple", "Red Cross", "Shell", "Deutsche Bahn", "Target"]
THINGS = {
    "a bridge": "eine Brücke",
    "an old house": "ein altes Haus",
    "the new school": "die neue Schule",
    "a small garden": "einen kleinen Garten",
    "two cars": "zwei Autos",
    "the red door": "die rote Tür",
}
DEEDS = {"bought": "kaufte", "painted": "bemalte", "saw": "sah", "sold": "verkaufte", "found": "fand"}
pick = random.Random(0).choice


def runner(file):
    session = onnxruntime.InferenceSession(file)
    return lambda feed: session.run(None, {each.name: np.asarray(feed[each.name]) for each in session.get_inputs()})


def fact():
    return pick(PEOPLE), pick(list(DEEDS)), pick(list(THINGS)), pick(PLACES), pick(range(1850, 1990))


def told(one):
    return "{} {} {} in {} in {}.".format(*one)


def entities(models, work):
    def tagged(part):
        names = {"PER": PEOPLE, "LOC": PLACES, "ORG": FIRMS}.get(part)
        words = pick(names).split() if names else [part]
        return [(word, "BI"[at > 0] + "-" + part if names else "O") for at, word in enumerate(words)]

    forms = ["PER left ORG for LOC .", "In LOC , ORG hired PER .", "ORG and ORG never met PER", "LOC welcomes PER ."]
    sentences = [[pair for part in pick(forms).split() for pair in tagged(part)] for _ in range(COUNT)]
    (work / "ner.conll").write_text("\n".join("".join(f"{w} {t}\n" for w, t in one) for one in sentences))
    tokenizer, run = transformers.AutoTokenizer.from_pretrained(models / "ner"), runner(models / "ner/model.onnx")
    names = transformers.AutoConfig.from_pretrained(models / "ner").id2label
    found = []
    for one in sentences:
        feed = tokenizer([[word for word, _ in one]], is_split_into_words=True)
        best = run(feed)[0][0].argmax(-1)
        found.append([names[best[feed.word_ids().index(word)]] for word in range(len(one))])
    truth = [[tag for _, tag in one] for one in sentences]
    scores = [seqeval.metrics.f1_score, seqeval.metrics.precision_score, seqeval.metrics.recall_score]
    return [models / "ner/model.onnx", "--data", work / "ner.conll"], [100 * each(truth, found) for each in scores]


def answers(models, work):
    tokenizer, run = transformers.AutoTokenizer.from_pretrained(models / "qa"), runner(models / "qa/model.onnx")
    paragraphs, scores = [], []
    for number in range(COUNT):
        facts = [fact() for _ in range(3)]
        who, deed, thing, place, year = pick(facts)
        context = " ".join(map(told, facts))
        question, answer = pick(
            [(f"Who {deed} {thing}?", who), (f"Where was {who}?", place), (f"What had {who} {deed} in {year}?", thing)]
        )
        given = [{"text": answer, "answer_start": context.index(answer)}]
        paragraphs.append({"context": context, "qas": [{"id": str(number), "question": question, "answers": given}]})
        feed = tokenizer([question], [context], return_offsets_mapping=True)
        starts, ends = (each[0] for each in run(feed))
        inside = [at for at, part in enumerate(feed.sequence_ids()) if part == 1]
        spans = [(starts[a] + ends[b], a, b) for a in inside for b in inside if 0 <= b - a < 30]
        _, first, last = max(spans)
        text = context[feed["offset_mapping"][0][first][0] : feed["offset_mapping"][0][last][1]]
        scores.append([squad_metrics.compute_f1(answer, text), squad_metrics.compute_exact(answer, text)])
    (work / "qa.json").write_text(json.dumps({"version": "1.1", "data": [{"title": "", "paragraphs": paragraphs}]}))
    return [models / "qa/model.onnx", "--data", work / "qa.json"], 100 * np.mean(scores, 0)


def rankings(models, work):
    tokenizer, run = transformers.AutoTokenizer.from_pretrained(models / "rank"), runner(models / "rank/model.onnx")
    rows, truth, found = [], {}, {}
    while len(truth) < COUNT:
        facts = [fact() for _ in range(4)]
        query = f"who {facts[0][1]} something in {facts[0][3]} around {facts[0][4] + 1}"
        if query in truth:
            continue
        facts[1] = (*facts[1][:3], facts[0][3], facts[0][4] + 30)
        facts[2] = (facts[2][0], facts[0][1], *facts[2][2:])
        truth[query] = {
            told(one): int(at == 0) * 2 + int(at == 2 and len(truth) % 3 == 0) for at, one in enumerate(facts)
        }
        found[query] = {text: run(tokenizer([query], [text]))[0].item() for text in truth[query]}
        rows += [(query, text, label) for text, label in truth[query].items()]
    with (work / "rank.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("query", "passage", "label"), *rows])
    scores = pytrec_eval.RelevanceEvaluator(truth, {"recip_rank", "ndcg_cut_10"}).evaluate(found).values()
    figures = [100 * np.mean([one[name] for one in scores]) for name in ("recip_rank", "ndcg_cut_10")]
    return [models / "rank/model.onnx", "--data", work / "rank.csv"], figures


def translations(models, work):
    facts = [fact() for _ in range(COUNT)]
    sources = ["translate English to German: " + told(one) for one in facts]
    targets = [f"{who} {DEEDS[deed]} {year} in {place} {THINGS[thing]}." for who, deed, thing, place, year in facts]
    with (work / "t5.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *zip(sources, targets, strict=True)])
    tokenizer = transformers.AutoTokenizer.from_pretrained(models / "t5")
    encode, decode = runner(models / "t5/encoder_model.onnx"), runner(models / "t5/decoder_model.onnx")
    found = []
    for source in sources:
        feed, written = tokenizer([source]), [0]
        context = {"encoder_hidden_states": encode(feed)[0], "encoder_attention_mask": feed["attention_mask"]}
        while written[-1] != tokenizer.eos_token_id and len(written) < 128:
            written.append(int(decode(context | {"input_ids": [written]})[0][0, -1].argmax()))
        found.append(tokenizer.decode(written, skip_special_tokens=True, clean_up_tokenization_spaces=False))
    rouge = rouge_scorer.RougeScorer(["rougeL"])
    figures = [
        sacrebleu.corpus_chrf(found, [targets]).score,
        sacrebleu.corpus_bleu(found, [targets]).score,
        100 * np.mean([rouge.score(*pair)["rougeL"].fmeasure for pair in zip(targets, found, strict=True)]),
    ]
    return [models / "t5/decoder_model_merged.onnx", "--data", work / "t5.csv"], figures


def objects(work, task):
    """A model in Ultralytics' layout that looks its answer up by the photo's grey value. Each quarter has an object."""
    rng, side, anchors = np.random.default_rng(0), 128, 336
    (work / task).mkdir(exist_ok=True)
    tables = {"output0": np.zeros((COUNT, 56 if task == "pose" else 37, anchors), "f4")}
    if task == "segment":
        tables["output1"] = np.zeros((COUNT, 32, 32, 32), "f4")
    labels, found = [], []
    for photo in range(COUNT):
        Image.new("RGB", (side, side), (photo,) * 3).save(work / task / f"{photo}.png")
        for quarter in range(4):
            centre, size = np.array([quarter % 2, quarter // 2]) * 64 + 32, rng.integers(15, 28, 2) * 2
            (left, top), score = centre - size // 2, rng.uniform(0.3, 1)
            entry = {"image_id": photo, "category_id": 1}
            label = entry | {"id": len(labels) + 1, "bbox": [int(left), int(top), *size.tolist()], "iscrowd": 0}
            label["area"] = float(size.prod() * 0.6)
            if task == "pose":
                true = np.c_[centre + rng.uniform(-0.5, 0.5, (17, 2)) * size, rng.integers(0, 3, 17)]
                rest = np.c_[true[:, :2] + rng.normal(0, rng.uniform(0.5, 4), (17, 2)), np.ones(17)].ravel()
                label |= {"keypoints": true.ravel().tolist(), "num_keypoints": int((true[:, 2] > 0).sum())}
                entry["keypoints"] = rest.astype("f4").tolist()
            else:
                turns = np.linspace(0, 2 * np.pi, 9)[:-1]
                corners = centre + np.c_[np.cos(turns), np.sin(turns)] * size / 2 * rng.uniform(0.7, 1, (8, 1))
                label["segmentation"] = [corners.ravel().tolist()]
                rows, columns = np.mgrid[:32, :32] * 4 + 2
                reach = np.hypot((columns - centre[0]) / size[0], (rows - centre[1]) / size[1])
                plane = tables["output1"][photo, quarter] = rng.uniform(0.3, 0.55) - reach
                large = torch.nn.functional.interpolate(torch.tensor(plane)[None, None], side, mode="bilinear")[0, 0]
                pixels, inside = np.zeros((side, side), "u1", "F"), np.s_[top : top + size[1], left : left + size[0]]
                pixels[inside] = large.numpy()[inside] > 0
                rest, entry["segmentation"] = np.eye(32)[quarter], mask.encode(pixels)
            tables["output0"][photo, :, quarter] = [*centre, *size, score, *rest]
            labels += [label] * int(rng.uniform() < 0.9)
            found.append(entry | {"score": score})
    images = [{"id": n, "file_name": f"{n}.png", "width": side, "height": side} for n in range(COUNT)]
    file = work / f"{task}.json"
    file.write_text(
        json.dumps({"info": {}, "images": images, "annotations": labels, "categories": [{"id": 1, "name": "person"}]})
    )
    outputs = ", ".join(f"float[1,{','.join(map(str, table.shape[1:]))}] {name}" for name, table in tables.items())
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g (float[1,3,{side},{side}] images) => ({outputs}) '
        "<float white = {255}> { grey = ReduceMax<axes = [1, 2, 3], keepdims = 0>(images) level = Mul(grey, white) "
        "whole = Round(level) row = Cast<to = 7>(whole) "
        + " ".join(f"{name} = Gather({name}_all, row)" for name in tables)
        + "}"
    )
    model.graph.initializer.extend(onnx.numpy_helper.from_array(table, name + "_all") for name, table in tables.items())
    about = {"author": "Ultralytics", "task": task, "names": "{0: 'person'}", "imgsz": "[128, 128]", "stride": "32"}
    onnx.helper.set_model_props(model, about | ({"kpt_shape": "[17, 3]"} if task == "pose" else {}))
    onnx.save(model, work / f"{task}.onnx")
    with contextlib.redirect_stdout(io.StringIO()):
        truth = coco.COCO(file)
        judge = cocoeval.COCOeval(truth, truth.loadRes(found), "keypoints" if task == "pose" else "segm")
        judge.evaluate()
        judge.accumulate()
        judge.summarize()
    return [work / f"{task}.onnx", "--data", work / task, "--labels", file], 100 * judge.stats[:2]


CASES = {
    "entities": entities,
    "answers": answers,
    "rankings": rankings,
    "translations": translations,
    "poses": lambda _, work: objects(work, "pose"),
    "masks": lambda _, work: objects(work, "segment"),
}


def main(equant, models, work, *cases):
    Path(work).mkdir(exist_ok=True)
    worst = 0
    for case in cases or CASES:
        (model, *options), expected = CASES[case](Path(models), Path(work))
        result = subprocess.run([equant, "compare", model, model, *options, "--json"], capture_output=True, text=True)
        if result.returncode:
            sys.exit(result.stderr)
        for metric, figure in zip(json.loads(result.stdout)["accuracy"]["task"]["figures"], expected, strict=True):
            print(f"{case:13} {metric['metric']!s:16} Equant {metric['float']:7.3f}  judge {figure:7.3f}", flush=True)
            worst = max(worst, abs(metric["float"] - figure))
    return int(worst >= 0.005)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
