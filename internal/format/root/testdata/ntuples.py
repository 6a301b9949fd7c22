"""Writes ntuples-uproot.root with uproot, with the numbers of ntuples.C."""
import numpy as np
import uproot


def fields(i):
    columns = {f"signed{bits}": (i % 100 - 50).astype(f"int{bits}") for bits in (8, 16, 32, 64)}
    columns |= {f"unsigned{bits}": (i % 100).astype(f"uint{bits}") for bits in (8, 16, 32, 64)}
    columns |= {f"real{bits}": ((i % 100 - 50) / 4).astype(f"float{bits}") for bits in (32, 64)}
    return columns | {"third": i % 3 == 0}


with uproot.recreate("ntuples-uproot.root") as file:
    file.mkrntuple("dir/events", fields(np.arange(101)))
    file["dir/events"].extend(fields(np.arange(101, 300)))
