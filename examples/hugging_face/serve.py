"""Predicts method names with a T5 model, which fills in the masked name."""

import json
import re
import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1]).eval()


def suggest_names(method: str) -> list[dict[str, object]]:
    """Return one suggestion for `method`, by greedy decoding."""
    prompt = method.replace("METHOD_NAME", "<extra_id_0>", 1)
    inputs = tokenizer(prompt, truncation=True, max_length=256, return_tensors="pt")
    output = model.generate(
        **inputs,
        do_sample=False,
        max_new_tokens=6,
        output_scores=True,
        return_dict_in_generate=True,
    )
    scores = model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
    span = tokenizer.decode(output.sequences[0]).partition("<extra_id_1>")[0]
    words = re.findall(r"[A-Za-z]+", re.sub(r"<[^>]*>", " ", span)) or ["unnamed"]
    name = words[0].lower() + "".join(word.capitalize() for word in words[1:])
    return [{"name": name, "probability": scores.sum().exp().item()}]


for line in sys.stdin:
    methods = json.loads(line)["methods"]
    print(json.dumps({"names": list(map(suggest_names, methods))}), flush=True)
