"""Writes buffers.root with ROOT itself: python buffers.py [CASES].

Each histogram in "pending" has its entries in its buffer. Its namesake in "binned" is what ROOT makes of it on reading.
"""
import random
import sys

import ROOT

ROOT.TH1.AddDirectory(False)
random.seed(1)
out = ROOT.TFile("buffers.root", "recreate", "", 207)
pending = out.mkdir("pending")
for case in range(int(sys.argv[1]) if sys.argv[1:] else 36):
    dimensions, mode = case % 3 + 1, case // 3 % 4
    scale, shift = 10 ** random.randint(-3, 3), random.choice([0, 0, 1, -1, 3, -30])
    axes = []
    for _ in range(dimensions):
        automatic = mode == 0 or mode == 1 and random.random() < 0.6
        bins = random.choice([1, 2, 3, 4, 6, 10, 20, 100] if dimensions == 1 else [2, 4, 6])
        axes += [bins, 0, 0] if automatic else [bins, shift * scale, (shift + 1) * scale]
    h = getattr(ROOT, f"TH{dimensions}{random.choice('DDFI')}")(f"h{case}", "", *axes)
    h.SetBuffer(20)
    if mode == 2:  # With kAllAxes, ROOT 6.40 doubles even an axis of a TH2 that holds every entry.
        h.SetCanExtend(ROOT.TH1.kXaxis)
    digits, weights = random.choice([0, 1, 9]), random.choice([[1], [1, 1, 0.3, 2.5, -1]])
    for entry in range(random.randint(1, 12)):
        h.Fill(*[(shift + round(random.gauss(0.5, 1), digits)) * scale for _ in range(dimensions)], random.choice(weights))
        if mode == 3 and random.random() < 0.3:
            h.GetBinContent(1)  # This bins the entries so far, and leaves them in the buffer.
    pending.WriteObject(h, h.GetName())
binned = out.mkdir("binned")
for key in pending.GetListOfKeys():
    h = key.ReadObj()
    h.BufferEmpty(0)
    binned.WriteObject(h, h.GetName())
out.Close()
