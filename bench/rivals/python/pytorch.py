"""Runs a bundle's network in PyTorch on groups of encoded URLs, and prints its speed and parity as JSON.

Arguments: the bundle's folder, the groups' file and the batch sizes. As for urlsieve's engines, the time
includes copying each batch to the device and its logits back.
"""

import json
import sys
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file

RUNS = 3

folder, groups_file, *sizes = sys.argv[1:]
device = "cuda" if torch.cuda.is_available() else "cpu"
if device == "cpu" and Path("/dev/nvidiactl").exists():
    sys.exit("this PyTorch cannot use the GPU")
torch.backends.cudnn.benchmark = True
torch.set_float32_matmul_precision("high")
torch.set_grad_enabled(False)
network = json.loads(Path(folder, "manifest.json").read_text())["network"]
weights = load_file(Path(folder, "weights.safetensors"), device)


def bi_lstm(weight):
    units = len(weight("forwardBias")) // 4
    width = len(weight("forwardKernel")) - units
    lstm = torch.nn.LSTM(width, units, batch_first=True, bidirectional=True, device=device)
    for direction, suffix in (("forward", "l0"), ("backward", "l0_reverse")):
        kernel = weight(f"{direction}Kernel")
        getattr(lstm, f"weight_ih_{suffix}").copy_(kernel[:width].T)
        getattr(lstm, f"weight_hh_{suffix}").copy_(kernel[width:].T)
        getattr(lstm, f"bias_ih_{suffix}").copy_(weight(f"{direction}Bias"))
        getattr(lstm, f"bias_hh_{suffix}").zero_()
    return lambda x: lstm(x)[0]


def compile_layer(layer):
    def weight(part):
        return weights[f"{layer['name']}.{part}"]

    match layer["op"]:
        case "embed":
            return lambda x: F.embedding(x, weight("table"))
        case "conv":
            kernel = weight("kernel").permute(2, 1, 0).contiguous()
            return lambda x: F.conv1d(x.mT, kernel, padding="same").mT
        case "maxPool":
            return lambda x: F.max_pool1d(x.mT, layer["size"]).mT
        case "globalMax":
            return lambda x: x.amax(1)
        case "biLstm":
            return bi_lstm(weight)
        case "attention":
            return lambda x: ((x @ weight("query")).softmax(1) * x).sum(1)
        case "dense":
            return lambda x: torch.addmm(weight("bias"), x, weight("kernel"))
        case "relu":
            return torch.relu
        case "slice":
            return lambda x: x[:, layer["start"] : layer["end"]]
        case "concat":
            return lambda *inputs: torch.cat(inputs, 1)
        case "add":
            return lambda first, *rest: sum(rest, first)


LAYERS = {layer["name"]: (compile_layer(layer), layer["inputs"]) for layer in network["layers"]}


def logits_of(batch):
    values = {name: tensor.to(device) for name, tensor in batch.items()}

    def value_at(name):
        if name not in values:
            apply, inputs = LAYERS[name]
            values[name] = apply(*map(value_at, inputs))
        return values[name]

    return value_at(network["output"]).cpu()


groups = {}
for key, tensor in load_file(groups_file).items():
    group, name = key.split(".")
    groups.setdefault(group, {})[name] = tensor
expected = torch.cat([group.pop("logits") for group in groups.values()])
count = sum(len(group["tokens"]) for group in groups.values())

largest_gap, rates = 0.0, []
for size in map(int, sizes):
    batches = [
        {name: tensor[start : start + size] for name, tensor in group.items()}
        for group in groups.values()
        for start in range(0, len(group["tokens"]), size)
    ]
    gaps = torch.cat([logits_of(batch) for batch in batches]).flatten() - expected
    largest_gap = max(gaps.abs().max().item(), largest_gap)
    rates.append([])
    for _ in range(RUNS):
        started = time.perf_counter()
        for batch in batches:
            logits_of(batch)
        rates[-1].append(count / (time.perf_counter() - started))
print(json.dumps({"largestGap": largest_gap, "rates": rates}))
