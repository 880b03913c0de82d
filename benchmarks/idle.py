"""CPU time and memory of an idle server. With the default options, it takes twelve minutes."""

import asyncio
from pathlib import Path

from corpus_samples import create_parser
from reporting import report_result
from server_client import start_server

_EXAMPLES_DIRECTORY = Path(__file__).resolve().parent.parent / "examples"


async def benchmark_idle_server(model: str, cpu_interval: float, memory_delay: float) -> None:
    """Measure CPU time for `cpu_interval` seconds, and memory `memory_delay` seconds later."""
    async with start_server([_EXAMPLES_DIRECTORY], model=model) as client:
        client.open_document(_EXAMPLES_DIRECTORY / "Library.java")
        await client.execute_command("why", client.text.index("isEmpty"))  # starts every worker
        await asyncio.sleep(cpu_interval / 2)  # background jobs finish
        cpu_seconds = await client.measure_cpu_seconds(cpu_interval)
        report_result(f"CPU seconds in {cpu_interval} idle seconds", cpu_seconds)
        report_result("resident memory with every worker, MB", client.measure_resident_megabytes())
        await asyncio.sleep(memory_delay)
        megabytes = client.measure_resident_megabytes()
        report_result(f"resident memory {memory_delay} seconds later, MB", megabytes)
        report_result("code lenses afterward", len(await client.request_lenses()))


def main() -> None:
    parser = create_parser(__doc__, reads_corpus=False)
    parser.add_argument("--cpu-interval", type=float, default=60, metavar="SECONDS")
    parser.add_argument("--memory-delay", type=float, default=600, metavar="SECONDS")
    arguments = parser.parse_args()
    asyncio.run(
        benchmark_idle_server(arguments.model, arguments.cpu_interval, arguments.memory_delay)
    )


if __name__ == "__main__":
    main()
