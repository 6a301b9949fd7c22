"""Prints the median seconds of a call, as main.go's median does. The model is read anew for each, so that it keeps no fit.

usage: call.py WORKSPACE EXPRESSION
"""

import statistics
import sys
import time
import warnings

import wilks

warnings.simplefilter("ignore", wilks.WilksWarning)
call = compile(sys.argv[2], "the call", "eval")
times: list[float] = []
while len(times) < 21 and sum(times) < 1:
    names = {"wilks": wilks, "model": wilks.load(sys.argv[1])}
    start = time.perf_counter()
    eval(call, names)
    times.append(time.perf_counter() - start)
print(statistics.median(times))
