# An unbinned search for a peak in simulated diphoton masses.
version: 1

parameters:
  - {name: slope, start: -0.03}
  - {name: resolution, mean: 2, width: 0.2}

channels:
  - {name: diphoton, events: ../diphoton.csv, range: [100, 160]}

backgrounds:
  - name: continuum
    density: {shape: exponential, slope: slope}
    free: true

signal:
  density: {shape: gaussian, mean: mass, sigma: resolution}
  yield: 45
  points:
    mass: {from: 110, to: 150, step: 1, unit: GeV}
