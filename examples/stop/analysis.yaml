# A search for top squarks over the plane of two masses, in simulated histograms.
# The grid ends at a kinematic edge: the squark must outweigh the neutralino by a top quark.
version: 1
luminosity: 140 /fb

# Each region counts the events above a threshold in missing momentum.
channels:
  - name: SR_low
    data: histograms.root:data
    rebin: [300, 1000]
  - name: SR_mid
    data: histograms.root:data
    rebin: [500, 1000]
  - name: SR_high
    data: histograms.root:data
    rebin: [700, 1000]
overlapping: [SR_low, SR_mid, SR_high]

backgrounds:
  - name: ttbar
    histogram: histograms.root:ttbar
    weighted: true
  - name: zjets
    histogram: histograms.root:zjets
    weighted: true

signal:
  name: stop
  histogram: signals.root:stop_{m_stop}_{m_neutralino}
  cross_sections: cross_sections.csv
  generated: 20000

systematics:
  - name: luminosity
    rate: 1.7%
  - name: ttbar_rate
    rate: 6%
    samples: [ttbar]
  - name: zjets_rate
    rate: 10%
    samples: [zjets]
  - name: efficiency
    rate: 8%
    samples: [stop]
