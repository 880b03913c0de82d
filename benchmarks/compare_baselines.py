"""Compares namelens explanations with other tools, on the same methods and the same model.

It needs the `benchmarks` extra. The baselines select tokens only, so no tool gets context. The
tools take turns on each method. Each has its own instance of the model, with the same threads, so
that it gains from its own caches and not from another tool's.
"""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from baselines.delta_debugging import reduce_method
from baselines.key_features import find_with_picire, find_with_picireny
from corpus_samples import create_parser, sample_records
from namelens.explain import Explanation, explain
from namelens.explain.predictor import Predict
from namelens.explain.renderers import VariantRenderer, create_renderer
from namelens.summarizers import Summarizer, load
from namelens.syntax.java.lexer import TOKEN
from namelens.syntax.java.masking import MASK_TOKEN, METHOD_NAME_TOKEN
from namelens.syntax.method_subtokens import mask_function
from reporting import report_result, summarize_latencies

_WARM_UP_METHOD = "int getTotal(int tax) { return price + tax; }"

Metrics = dict[str, float]
Tool = Callable[[str, Predict], Callable[[], Metrics]]
"""Runs on a method, and returns a function that computes its metrics after the timer stops."""


def count_tokens(method: str) -> int:
    """Count names, literals and keywords, but not the punctuation that the syntax requires."""
    tokens = (text for text in TOKEN.findall(method) if text not in (METHOD_NAME_TOKEN, MASK_TOKEN))
    return sum(any(map(str.isalnum, text)) for text in tokens)


def measure_explanation(explanation: Explanation) -> Metrics:
    return {
        "tokens retained": count_tokens(explanation.sufficient[0]),
        "key features": len(explanation.features),
        "variants": explanation.variants,
        "% minimal": 100 * (explanation.status == "minimal"),
    }


def run_namelens(method: str, predict: Predict) -> Callable[[], Metrics]:
    start_time, region_metrics = time.perf_counter(), {}

    def record_region_time(_: object) -> None:
        region_metrics["ms to the region"] = 1000 * (time.perf_counter() - start_time)

    explanation = explain(method, predict, on_region=record_region_time)
    return lambda: measure_explanation(explanation) | region_metrics


def run_unbatched(method: str, predict: Predict) -> Callable[[], Metrics]:
    explanation = explain(method, lambda variants: [predict([text])[0] for text in variants])
    return lambda: measure_explanation(explanation)


def run_picire(method: str, predict: Predict) -> Callable[[], Metrics]:
    reduced_method = reduce_method(method, predict)
    return lambda: {"tokens retained": count_tokens(reduced_method)}


def create_key_feature_tool(find_key_features: Callable[[str, Predict], int]) -> Tool:
    def run_tool(method: str, predict: Predict) -> Callable[[], Metrics]:
        mask = find_key_features(method, predict)
        return lambda: {
            "tokens retained": count_tokens(create_renderer(method, False).render_nested(mask)[0]),
            "key features": mask.bit_count(),
        }

    return run_tool


TOOLS: dict[str, Tool] = {
    "namelens": run_namelens,
    "namelens, one predict call per variant": run_unbatched,
    "picire, sufficient": run_picire,
    "picire, sufficient and necessary": create_key_feature_tool(find_with_picire),
    "picireny, sufficient and necessary": create_key_feature_tool(find_with_picireny),
}


def compare_reducers(model_name: str, methods: Sequence[str]) -> None:
    predictors = {name: load(model_name).predict for name in TOOLS}
    for name, tool in TOOLS.items():
        tool(_WARM_UP_METHOD, predictors[name])
    seconds: dict[str, list[float]] = defaultdict(list)
    samples: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in TOOLS}
    names = list(TOOLS)
    for method in methods:
        for name in names:
            mask_function.cache_clear()
            start_time, start_cpu_time = time.perf_counter(), time.process_time()
            get_metrics = TOOLS[name](method, predictors[name])
            seconds[name].append(time.perf_counter() - start_time)
            samples[name]["CPU ms"].append(1000 * (time.process_time() - start_cpu_time))
            for metric, value in get_metrics().items():
                samples[name][metric].append(value)
        names.append(names.pop(0))
    region_seconds = (value / 1000 for value in samples["namelens"].pop("ms to the region"))
    for name in TOOLS:
        means = {
            "ms": 1000 * statistics.mean(seconds[name]),
            "time relative to namelens": sum(seconds[name]) / sum(seconds["namelens"]),
            **{metric: statistics.mean(values) for metric, values in samples[name].items()},
        }
        report_result(f"{name}: means", {key: round(mean, 2) for key, mean in means.items()})
        report_result(f"{name}: latency", summarize_latencies(seconds[name]))
    report_result("namelens: latency of the region", summarize_latencies(region_seconds))


def verify_features(
    model: Summarizer, renderer: VariantRenderer, token_mask: int, label: str
) -> tuple[bool, bool]:
    """Return whether the tokens are sufficient for `label` (flat or nested), and necessary."""
    forms = (renderer.render_flat(token_mask), renderer.render_nested(token_mask))
    is_sufficient = any(set(model.predict(form)) == {label} for form in forms)
    return is_sufficient, model.predict([renderer.render_remainder(token_mask)]) != [label]


def compare_attributions(model: Summarizer, methods: Sequence[str]) -> None:
    """Check Captum's top tokens, as many as there are key features, for our guarantee."""
    # Only this comparison loads torch.
    from baselines.attribution import GradientAttribution, compute_occlusion_scores

    compute_gradient_scores = GradientAttribution(model)
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for method in methods:
        explanation = explain(method, model.predict)
        label, features = explanation.prediction, explanation.features
        if not features:
            continue
        renderer = create_renderer(method, reads_name=False)
        for tool, scores in (
            ("Integrated Gradients", compute_gradient_scores(method, renderer, label)),
            ("occlusion", compute_occlusion_scores(model, renderer, label)),
        ):
            ranking = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
            token_mask = sum(1 << index for index in ranking[: len(features)])
            is_sufficient, is_necessary = verify_features(model, renderer, token_mask, label)
            samples[tool, "% sufficient"].append(100 * is_sufficient)
            samples[tool, "% necessary"].append(100 * is_necessary)
            samples[tool, "% both"].append(100 * (is_sufficient and is_necessary))
    for (tool, metric), values in sorted(samples.items()):
        report_result(f"{tool}, {metric}, of {len(values)}", round(statistics.mean(values), 1))


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--methods", type=int, default=80, help="sample size")
    parser.add_argument("--attributions", action="store_true", help="compare with Captum instead")
    arguments = parser.parse_args()
    records = sample_records(arguments.corpus, arguments.split, arguments.methods)
    methods = [record.code for record in records]
    if arguments.attributions:
        compare_attributions(load(arguments.model), methods)
    else:
        compare_reducers(arguments.model, methods)


if __name__ == "__main__":
    main()
