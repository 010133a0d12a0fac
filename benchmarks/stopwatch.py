"""Runs `python WORDS...` and writes its seconds, CPU seconds and peak megabytes: `stopwatch.py FILE WORDS...`.

A child's peak memory starts at its parent's, so the parent has to be a process as small as this one.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.call([sys.executable, *sys.argv[2:]])
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    Path(sys.argv[1]).write_text(json.dumps([seconds, usage.ru_utime + usage.ru_stime, megabytes]))
    sys.exit(status)
