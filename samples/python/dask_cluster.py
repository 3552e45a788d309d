"""Price the Asian call on a local Dask cluster, to the same bits as in one process."""

from pathlib import Path
from typing import Any

import distributed

import adjoin as aj

dask: Any = distributed  # which is only partly typed


def price_on(client: Any, job: aj.Job, parts: int) -> aj.Result:
    """Each worker unpickles the job, which compiles its kernel there, and runs some chunks."""
    return job.merge(client.gather(client.map(job.run_part, job.split(parts))))


def main(paths: int = 200_000) -> tuple[aj.Result, aj.Result]:
    kernel = aj.load(Path(__file__).parents[1] / "asian.adj").compile(paths=paths)
    with (
        dask.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        dask.Client(cluster) as client,
    ):
        return price_on(client, kernel.job(paths, threads=1), parts=7), kernel.run(paths)


if __name__ == "__main__":
    shared, alone = main()
    print(shared)
    print("The same bits as one process:", dict(shared.greeks) == dict(alone.greeks))
