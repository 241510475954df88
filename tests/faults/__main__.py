"""Breaks a small deployment on loopback again and again, under load, and checks what is left."""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from tests.faults import checks, hostile
from tests.faults.cluster import FAULTS, running_cluster
from tests.faults.load import Load
from tests.support.postgres import find_postgres

FAULTS_A_SESSION = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (find_postgres() and shutil.which("weed")):
        sys.exit("This needs Postgres, and SeaweedFS's `weed` on the PATH.")
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    folder = Path(tempfile.mkdtemp(prefix="adsum-faults-"))
    say(f"The logs are in {folder}, which is kept if a check fails.")
    with running_cluster(folder) as cluster:
        load = Load(cluster, options.seed)
        results = list(hostile.try_uploads(cluster, load.course))
        with load.running():
            done = break_things(cluster, load, options.faults, random.Random(options.seed))
        say(f"Faults: {dict(done)}\nReplies: {dict(load.replies)}")
        results += checks.check_everything(cluster, load)
    for passed, text in results:
        say(f"{'ok' if passed else 'FAIL':5}{text}")
    failed = sum(not passed for passed, _ in results)
    say(f"{len(results) - failed} passed, {failed} failed")
    if failed:
        sys.exit(1)
    shutil.rmtree(folder)


def break_things(cluster, load, count, rng):
    """Every kind comes up equally often, in an order that the seed fixes."""
    rounds = (rng.sample(FAULTS, len(FAULTS)) for _ in range(0, count, len(FAULTS)))
    faults = [fault for each in rounds for fault in each][:count]
    for number, fault in enumerate(tqdm(faults, "Faults", mininterval=5)):
        if number and not number % FAULTS_A_SESSION:
            load.start_session()
        time.sleep(rng.uniform(0.5, 1.5))
        with fault(cluster, rng):
            time.sleep(rng.uniform(0.2, 2))
        cluster.wait_until_ready()
    return Counter(fault.__name__ for fault in faults)


def say(text):
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main()
