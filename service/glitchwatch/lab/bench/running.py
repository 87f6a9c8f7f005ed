"""Groups experiments into jobs, and keeps a pool busy with them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial

from joblib import cpu_count

from glitchwatch.lab.bench.candidates import Registered
from glitchwatch.lab.bench.data import Dataset
from glitchwatch.lab.bench.experiments import Experiment, Result
from glitchwatch.lab.bench.measuring import measure, measure_sweep
from glitchwatch.lab.bench.pools import LocalPool, Pool, WorkFailed
from glitchwatch.lab.bench.tables import Table
from glitchwatch_detectors.contract import Floats, ParameterError
from glitchwatch_detectors.partknn import PartKNN
from glitchwatch_detectors.windows.knn import NeighbourDetector

Job = Sequence[Experiment]
"""Experiments on one data set with one candidate, which one call carries out."""

Ending = tuple[Experiment, Result | str]
"""An experiment with its result, or with the reason why it failed."""

SWEEP_SCORES = 2**25  # rows times values of k that a PartKNN job holds at once: 256 MiB


def _is_table_for(experiment: Experiment, family: type) -> bool:
    candidate = experiment.candidate
    is_member = isinstance(candidate, Registered) and issubclass(candidate.detector, family)
    return is_member and isinstance(experiment.data, Table)


def _jobs(experiments: Iterable[Experiment]) -> Iterator[Job]:
    """Experiments that differ only in k go together, since one neighbour search serves them all."""
    sweeps: dict[Hashable, list[Experiment]] = defaultdict(list)
    for each in experiments:
        others = frozenset(item for item in each.settings.items() if item[0] != "k")
        shares_search = _is_table_for(each, NeighbourDetector)
        sweeps[(each.data.name, each.candidate, others) if shares_search else each.id].append(each)
    for sweep in sweeps.values():
        data, size = sweep[0].data, len(sweep)
        if isinstance(data, Table) and _is_table_for(sweep[0], PartKNN):
            size = max(1, SWEEP_SCORES // len(data.features))
        yield from (sweep[start : start + size] for start in range(0, len(sweep), size))


def local_pool(experiments: Sequence[Experiment], cores: int | None = None) -> LocalPool:
    """A process for each core. With fewer jobs than cores, each job's search gets the spare ones as threads."""
    cores = cores or cpu_count()
    partitioned = any(_is_table_for(each, PartKNN) for each in experiments)
    jobs = cores if partitioned else len(list(_jobs(experiments)))
    return LocalPool(cores, threads=max(1, cores // max(jobs, 1)))


def _run_job(pool: Pool, job: Job, shared: Dataset) -> list[Result]:
    data, grid = job[0].data, [experiment.settings for experiment in job]
    if not (isinstance(data, Table) and _is_table_for(job[0], PartKNN)):
        return pool.run(measure, shared, job[0].candidate, grid)

    def spread(function: Callable[[Floats], Floats], partitions: Iterable[Floats]) -> Iterator[Floats]:
        with ThreadPoolExecutor(pool.size) as threads:
            yield from threads.map(partial(pool.run, function), partitions)

    return measure_sweep(lambda: PartKNN.score_grid(data.features, grid, spread), data.outliers)


def run(experiments: Sequence[Experiment], pool: Pool, pulse: float | None = None) -> Iterator[list[Ending]]:
    """Experiments as they end; and an empty list whenever `pulse` seconds pass in which none does."""
    needed = {each.data.name: each.data for each in experiments if not _is_table_for(each, PartKNN)}
    shared = {name: pool.share(data) for name, data in needed.items()}
    waiting = list(_jobs(experiments))[::-1]
    running: dict[Future[list[Result]], Job] = {}
    threads = ThreadPoolExecutor(pool.size)
    try:
        while waiting or running:
            while waiting and len(running) < pool.size:
                job = waiting.pop()
                running[threads.submit(_run_job, pool, job, shared.get(job[0].data.name, job[0].data))] = job
            ended: list[Ending] = []
            for future in wait(running, pulse, FIRST_COMPLETED).done:
                job = running.pop(future)
                try:
                    ended += zip(job, future.result(), strict=True)
                except (WorkFailed, ParameterError) as error:
                    if len(job) == 1:
                        ended.append((job[0], str(error)))
                    else:  # find the culprits, so that the rest of the sweep still counts
                        waiting += [job[len(job) // 2 :], job[: len(job) // 2]]
            yield ended
    finally:
        threads.shutdown(wait=False)
