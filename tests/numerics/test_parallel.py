import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from dimred.numerics.parallel import iter_blocks, map_blocks, meanwhile, sum_blocks, thread_count, threads


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def block_starts(n=10):
    with threads(3):
        return map_blocks(lambda rows: rows.start, n, 3)


@pytest.mark.parametrize("count", [1, 2, 64])
def test_sums_are_taken_in_block_order_on_any_number_of_threads(count):
    x = np.random.default_rng(0).normal(size=10_007).astype(np.float32)
    parts = [x[start : start + 100].sum() for start in range(0, len(x), 100)]
    with threads(count):
        assert map_blocks(lambda rows: x[rows].sum(), len(x), 100) == parts
        assert sum_blocks(lambda rows: x[rows].sum(), len(x), 100) == sum(parts)


def test_no_rows_make_no_blocks():
    assert block_starts(0) == []


@pytest.mark.parametrize("run", [map_blocks, iter_blocks])
def test_blocks_use_just_the_given_threads_and_nest_serially(run):
    together = threading.Barrier(3, timeout=30)

    def work(rows):
        together.wait()
        return threading.get_ident(), thread_count()

    with threads(3):
        workers, nested_counts = zip(*run(work, 12, 1), strict=True)
    assert len(set(workers)) == 3
    assert set(nested_counts) == {1}


def test_meanwhile_works_while_its_body_runs_blocks_of_its_own():
    started = threading.Event()

    def work(rows):
        started.set()
        return rows.start

    with threads(2), meanwhile(work, 4, 1) as results:
        assert started.wait(30)
        assert map_blocks(lambda rows: rows.stop, 3, 1) == [1, 2, 3]
    assert results == [0, 1, 2, 3]


def test_an_error_on_another_thread_reaches_the_caller():
    failed = threading.Event()

    def work(rows):
        if rows.start == 0:
            failed.set()
            raise KeyError("first block")

    with pytest.raises(KeyError, match="first block"), threads(2), meanwhile(work, 4, 1):
        assert failed.wait(30)


def test_blas_stays_serial_until_the_last_concurrent_caller_leaves():
    entered, released = threading.Event(), threading.Event()

    def later_caller():
        with threads(1):
            entered.set()
            released.wait(30)
            return blas_threads()

    with ThreadPoolExecutor(1) as pool:
        before = blas_threads()
        with threads(1):
            seen = pool.submit(later_caller)
            entered.wait(30)
        released.set()
        assert seen.result() == {1}
        assert blas_threads() == before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_blocks_run_in_a_forked_child():
    expected = block_starts()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(block_starts).get(30) == expected == [0, 3, 6, 9]
