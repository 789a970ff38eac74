import gc
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, product

import pytest
from helpers import EXAMPLES, FARM_PAIRS, term

import semgram
from semgram.parallel import parallel_map
from semgram.terms import Term

pytestmark = pytest.mark.slow

PEOPLE, VERBS = ["Ann", "Bob", "Cleo", "Di", "Eve"], ["sees", "likes", "feeds", "runs", "hm"]
SENTENCES = [" ".join(words) for words in product(PEOPLE, VERBS, PEOPLE, ["", "now"])]


def outcomes(results):
    return [(result.readings, result.reason, result.explain()) for result in results]


def test_threads_that_share_a_grammar_get_the_results_of_one(farm):
    alone = outcomes(semgram.load(farm).parse(sentence, best=3) for sentence in SENTENCES)
    grammar, interval = semgram.load(farm), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as threads:
            assert outcomes(threads.map(lambda sentence: grammar.parse(sentence, best=3), SENTENCES * 4)) == alone * 4
    finally:
        sys.setswitchinterval(interval)


def test_threads_that_make_the_same_term_get_one_object():
    def chain(_):
        return [term(f"f(g(a{number}), b)") for number in range(2000)]

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(chain, range(4))
    assert all(other == first for other in others)


def test_terms_of_past_sentences_are_freed(goats):
    grammar = semgram.load(goats)
    nouns = product(["goat", "farmer"], repeat=12)
    sentences = (" near ".join(f"the {noun}" for noun in each) + " bleats" for each in nouns)

    def terms_after(number):
        assert all(grammar.parse_all(islice(sentences, number)))
        gc.collect()
        return sum(type(each) is Term for each in gc.get_objects())

    assert terms_after(10) >= terms_after(200)


def test_workers_give_the_results_of_one_process(farm):
    grammar = semgram.load(farm)
    assert outcomes(grammar.parse_all(SENTENCES * 2, jobs=2)) == outcomes(grammar.parse_all(SENTENCES * 2))


def test_workers_read_only_a_little_ahead():
    numbers = count()
    assert list(islice(parallel_map(abs, numbers, 2, 10), 5)) == [0, 1, 2, 3, 4]
    assert next(numbers) < 1000


def test_an_error_in_a_worker_is_our_error():
    with pytest.raises(semgram.ReadError, match="missing.grammar: cannot read"):
        list(parallel_map(semgram.load, ["missing.grammar"] * 2, 2))


def test_a_worker_process_that_dies_is_our_error_and_spoils_no_later_work():
    with pytest.raises(semgram.SemgramError, match="worker process died"):
        list(parallel_map(os._exit, [1], 2))
    assert list(parallel_map(abs, [-1], 2)) == [1]


def test_the_grammar_file_is_the_same_for_any_number_of_workers(run, tmp_path):
    for jobs in (1, 2):
        assert run("learn", EXAMPLES / "home.jsonl", "-o", tmp_path / str(jobs), "--jobs", jobs).exit_code == 0
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_cross_validation_is_the_same_for_any_number_of_workers(run):
    arguments = ("eval", "--folds", 2, FARM_PAIRS, "--errors")
    assert run(*arguments, "--jobs", 2).stdout == run(*arguments).stdout


@pytest.fixture(scope="module")
def dask(tmp_path_factory, farm):
    """The address of a scheduler on loopback, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    folder, processes = tmp_path_factory.mktemp("dask"), []

    def start(*arguments):
        command = [sys.executable, "-m", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", folder / "scheduler.json"]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("distributed.cli.dask_scheduler", "--port", "0")
        for _ in range(2):
            start("distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_learns_parses_and_cross_validates_alike(run, dask, farm, tmp_path):
    cluster = ("--scheduler", dask[0])
    run("learn", FARM_PAIRS, "-o", tmp_path / "again", *cluster)
    assert (tmp_path / "again").read_bytes() == farm.read_bytes()
    for arguments in [("parse", farm, *SENTENCES * 3), ("eval", "--folds", 2, FARM_PAIRS, "--errors")]:
        assert run(*arguments, *cluster).output == run(*arguments).output


def test_a_worker_that_is_killed_midway_loses_nothing(dask, farm):
    address, workers = dask
    grammar, sentences = semgram.load(farm), SENTENCES * 20
    with semgram.cluster(address):
        results = grammar.parse_all(sentences, jobs=-1)
        meanings = [next(results).meaning]
        workers[0].kill()
        meanings += [result.meaning for result in results]
    assert meanings == [result.meaning for result in grammar.parse_all(sentences)]


def test_a_bad_scheduler_address_is_an_error(run, goats):
    pytest.importorskip("distributed")
    refused = run("parse", goats, "ann bleats", "--scheduler", "carrier-pigeon://loft")
    assert (refused.exit_code, "cannot reach" in refused.stderr) == (2, True)
