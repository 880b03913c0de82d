"""An external model, as an entry point and as a program. It predicts the last called method."""

import json
import random
import re
import sys


def load(fault=""):
    def predict_names(methods):
        print("log output")
        assert not any("oov" in method or "secret" in method for method in methods)
        calls = [re.findall(r"\.(\w+)\(", method) or ["nothing"] for method in methods]
        probability = {"random": random.random(), "batch": 1 / len(methods)}.get(fault, 0.75)
        if fault == "crash":
            sys.exit(3)
        return [[{"name": names[-1], "probability": probability}] for names in calls][
            fault == "short" :
        ]

    predict_names.placeholder = "UNK"
    return predict_names


if __name__ == "__main__":
    model = load(*sys.argv[1:])
    for line in sys.stdin:
        print(json.dumps({"names": model(json.loads(line)["methods"])}), flush=True)
