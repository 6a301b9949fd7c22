# A search for a dilepton resonance at 40 masses, in simulated histograms.
version: 1
luminosity: 140 /fb

channels:
  - name: SR
    data: histograms.root:SR/data
  - name: CR            # electron-muon pairs, which measure the top background
    data: histograms.root:CR/data
    rebin: [300, 2700]  # one bin

backgrounds:
  - name: drell_yan
    histogram: {SR: histograms.root:SR/drell_yan}
    weighted: true
  - name: top
    histogram: histograms.root:{channel}/top
    weighted: true
    free: true
  - name: diboson
    histogram: {SR: histograms.root:SR/diboson}
    weighted: true

signal:
  name: zprime
  channels: [SR]
  histogram: signals.root:zprime_{mass}/SR
  cross_sections: cross_sections.csv
  generated:
    histogram: signals.root:zprime_{mass}/cutflow
    bin: 1

systematics:
  - name: luminosity
    rate: 1.7%
    samples: [zprime, drell_yan, diboson]
  - name: drell_yan_rate
    rate: 5%
    samples: [drell_yan]
  - name: diboson_rate
    rate: {up: +12%, down: -10%}
    samples: [diboson]
  - name: efficiency
    rate: 4%
    samples: [zprime]
  - name: energy_scale
    samples: [drell_yan, top, diboson]
    shape:
      up: histograms.root:{channel}/{sample}_scale_up
      down: histograms.root:{channel}/{sample}_scale_down
