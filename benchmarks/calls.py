"""The call path against a stand-in in another process: python -m benchmarks.calls [NAME]..."""

import json
import os
from statistics import median
from unittest.mock import patch

import polars as pl
from ruamel.yaml import YAML

import cheaptalk as api
from benchmarks import standin
from benchmarks.measure import cheaptalk, diners, main, measured
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.study import BUNDLED, bundled_studies
from cheaptalk.study.load import load_study

BARE_SDK = """
import asyncio, sys, openai
async def main(url, calls):
    transport = openai.DefaultAioHttpClient()
    client = openai.AsyncOpenAI(api_key="none", base_url=url, http_client=transport)
    create = client.chat.completions.create
    schema = {"type": "object", "properties": {"reasoning": {"type": "string"}}}
    shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    async def work():
        for _ in range(calls // 64):
            messages = [{"role": "user", "content": "x" * 4000}]
            await create(model="m", messages=messages, response_format=shape)
    await asyncio.gather(*(work() for _ in range(64)))
    await client.close()
asyncio.run(main(sys.argv[1], int(sys.argv[2])))
"""


def slowest_chain(run):
    """The longest that one trial would take at the server, if it never waited for a slot."""
    latency = pl.col("details").str.extract(r"latency ([\d.e-]+)").cast(float)
    stage = pl.when(pl.col("stage").first() == "talk").then(latency.sum()).otherwise(latency.max())
    stages = api.table(run, "calls").group_by("trial", "round", "stage").agg(seconds=stage)
    return stages.group_by("trial").agg(pl.col("seconds").sum())["seconds"].max()


def slots(folder):
    for concurrency in (25, 128):
        spans, busy, ratios = [], [], []
        for seed in range(5):
            run = folder / f"{concurrency}-{seed}"
            with standin.in_a_process(latency=0.25, sigma=0.8, seed=seed) as url:
                cheaptalk("run", diners(folder, url, 20, 3, concurrency=concurrency), "--out", run)
                seen = standin.stats(url)
            assert seen["answered"] == 2100
            assert seen["peak"] <= concurrency
            spans.append(seen["last"] - seen["first"])
            busy.append(seen["busy"] / concurrency / spans[-1])
            ratios.append(spans[-1] / slowest_chain(run))
        print(
            f"{concurrency} in flight, median of 5: {median(spans):.1f} s, slots "
            f"{median(busy):.1%} "
            f"busy, {median(ratios):.3f} times the slowest chain"
        )


def scale(folder):
    with standin.in_a_process(characters=600) as url:
        costs = {}
        for trials in (58, 572):
            calls, run = 350 * trials, folder / str(trials)
            command = (
                "run",
                diners(folder, url, trials, 10, concurrency=64, price={"input": 1, "output": 1}),
                "--out",
                run,
            )
            cost = costs[trials] = cheaptalk(*command)
            print(
                f"{calls:,} calls: {1000 * cost.cpu / calls:.2f} ms of CPU a call "
                "(start and report "
                f"included), {cost.megabytes:.0f} MB, "
                f"{(run / 'run.db').stat().st_size / calls:.0f} "
                f"bytes stored a call, resumed in {cheaptalk(*command).seconds:.1f} s",
                flush=True,
            )
        print(f"memory ratio: {costs[572].megabytes / costs[58].megabytes:.2f}")
        bare = [measured("-c", BARE_SDK, url, calls).cpu for calls in (64, 19_264)]
        print(f"bare SDK: {1000 * (bare[1] - bare[0]) / 19_200:.2f} ms of CPU a call")


def faults(folder):
    for rate in (0, 0.2):
        with standin.in_a_process(faults=rate) as url:
            study = diners(folder, url, 10, 3, concurrency=64, timeout=1)
            cost, seen = cheaptalk("run", study, "--out", folder / str(rate)), standin.stats(url)
    clean, faulty = (api.table(folder / str(rate)) for rate in (0, 0.2))
    print(
        f"{seen['failed']} of {seen['failed'] + seen['answered']} requests failed: finished in "
        f"{cost.seconds:.0f} s, {faulty['payoff'].null_count()} void turns, same turns as a clean "
        f"run: {clean.equals(faulty)}"
    )


def hosted_studies():
    """The bundled studies that seat a hosted model."""
    return [
        name
        for name in bundled_studies()
        if any(spec.provider.key_env for spec in load_study(name).models.values())
    ]


def on_loopback(name, url):
    """A bundled study and an environment, with made-up keys, that send it to the stand-in."""
    study = YAML(typ="safe").load(BUNDLED / f"{name}.yaml")
    environment = {PROVIDERS[service].key_env: "made-up" for service in standin.SERVICES}
    for model in study["models"].values():
        service = model["id"].partition(":")[0]
        if service in ("openai", "anthropic"):
            # A `base_url` would make `openai:` someone else's server, with other requests.
            environment[f"{service.upper()}_BASE_URL"] = standin.address(url, service)
        else:
            model["base_url"] = standin.address(url, service)
    return study, environment


def bundled(folder):
    for name in hosted_studies():
        path, run = folder / f"{name}.yaml", folder / name
        with standin.in_a_process(strict=True) as url:
            study, environment = on_loopback(name, url)
            path.write_text(json.dumps(study))
            with patch.dict(os.environ, environment):
                cheaptalk("check", path)
                checked = standin.stats(url)["answered"]
                cost = cheaptalk("run", path, "--trials", 1, "--out", run)
            seen = standin.stats(url)
        assert seen["refused"] == 0
        assert set(api.table(run, "calls")["outcome"]) == {"ok"}
        print(
            f"{name}: check made {checked} calls, and one trial of each condition made "
            f"{seen['answered'] - checked:,} in {cost.seconds:.0f} s, none refused or unusable",
            flush=True,
        )


def start(folder):
    print(f"--help, median of 5: {median(cheaptalk('--help').seconds for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main({"start": start, "slots": slots, "scale": scale, "faults": faults, "bundled": bundled})
